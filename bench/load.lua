-- The requests that wrk sends: `visits FILE` goes round a file of addresses, `key KEY` makes links, and
-- `page PATH cookie COOKIE` loads one page over and over.

local BROWSER = {
  ["User-Agent"] = "Mozilla/5.0 (Linux; Android 10; K) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/140.0.0.0 Mobile Safari/537.36",
  ["Accept"] = "text/html,application/xhtml+xml,application/xml;q=0.9,image/avif,image/webp,*/*;q=0.8",
  ["Accept-Language"] = "en-GB,en;q=0.9",
  ["Accept-Encoding"] = "gzip, deflate, br, zstd",
  ["Referer"] = "https://news.example/",
  ["Sec-Fetch-Dest"] = "document",
  ["Sec-Fetch-Mode"] = "navigate",
  ["Sec-Fetch-Site"] = "cross-site",
  ["Upgrade-Insecure-Requests"] = "1",
}

local visits, sent, headers = {}, 0, nil

function init(arguments)
  math.randomseed(os.time())
  if arguments[1] == "key" then
    headers = { ["Authorization"] = "Bearer " .. arguments[2], ["Content-Type"] = "application/json" }
    return
  end
  if arguments[1] == "page" then
    visits = { wrk.format("GET", arguments[2], { ["Cookie"] = arguments[4] }) }
    return
  end
  local formatted = {}
  for line in io.lines(arguments[2]) do
    if not formatted[line] then
      local address, ip, agent = line:match("([^\t]+)\t?([^\t]*)\t?(.*)")
      if ip ~= "" then BROWSER["X-Forwarded-For"], BROWSER["User-Agent"] = ip, agent end
      formatted[line] = wrk.format("GET", "/" .. address, BROWSER)
    end
    visits[#visits + 1] = formatted[line]
  end
  -- With the requests made, collecting garbage would only add pauses to the latency.
  collectgarbage("stop")
end

function request()
  sent = sent + 1
  if not headers then return visits[sent % #visits + 1] end
  local body = '{"url":"https://shop.example/products/' .. math.random(1e9) .. '?utm_source=newsletter"}'
  return wrk.format("POST", "/api/v1/links", headers, body)
end

local pause = tonumber(os.getenv("PAUSE_MS"))
if pause > 0 then
  function delay() return math.random(pause / 2, pause * 3 / 2) end
end

function done(summary, latency)
  local errors = summary.errors
  local broken = errors.connect + errors.read + errors.write + errors.timeout
  print(string.format("result %d %d %d %d %d", summary.requests, summary.duration, latency:percentile(99), errors.status, broken))
end
