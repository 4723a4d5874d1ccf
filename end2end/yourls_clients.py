"""Runs one of two YOURLS clients against an empty Pith. Usage: yourls_clients.py CLIENT URL KEY"""

import sys
from unittest import TestCase

import pyourls3
import yourls
from pyourls3.exceptions import Pyourls3APIError, Pyourls3URLAlreadyExistsError

name, base, key = sys.argv[1:]
check = TestCase()
MENU, OTHER = "https://a.example/menu", "https://a.example/other"


def with_yourls():
    client = yourls.YOURLSClient(f"{base}/yourls-api.php", signature=key)
    made = client.shorten(MENU, keyword="menu", title="Fish & Chips")
    check.assertEqual((made.shorturl, made.keyword, made.title), (f"{base}/menu", "menu", "Fish & Chips"))
    with check.assertRaises(yourls.YOURLSURLExistsError) as known:
        client.shorten(MENU)
    check.assertEqual(known.exception.url, made)
    check.assertRaises(yourls.YOURLSKeywordExistsError, client.shorten, OTHER, keyword="menu")
    check.assertRaises(yourls.YOURLSNoLoopError, client.shorten, made.shorturl)
    check.assertRaises(yourls.YOURLSNoURLError, client.shorten, "")

    check.assertEqual(client.expand(made.shorturl), MENU)
    check.assertRaises(yourls.YOURLSHTTPError, client.expand, "nothing")
    check.assertEqual(client.url_stats("menu").date, made.date)
    links, totals = client.stats("last", limit=1)
    check.assertEqual([link.url for link in links], [MENU])
    check.assertEqual((totals, totals.total_links), (client.db_stats(), 1))


def with_pyourls3():
    check.assertRaises(Pyourls3APIError, pyourls3.Yourls, base, key="pith_guess")
    client = pyourls3.Yourls(base, key=key)
    check.assertEqual(client.shorten(MENU, keyword="menu")["shorturl"], f"{base}/menu")
    check.assertRaises(Pyourls3URLAlreadyExistsError, client.shorten, MENU)
    check.assertRaisesRegex(Pyourls3APIError, "error:keyword", client.shorten, OTHER, keyword="menu")

    check.assertEqual(client.expand("menu"), MENU)
    check.assertRaisesRegex(Pyourls3APIError, "not found", client.expand, "nothing")
    check.assertEqual(client.url_stats("menu")["clicks"], 0)
    check.assertEqual(client.stats()["total_links"], 1)


{"yourls": with_yourls, "pyourls3": with_pyourls3}[name]()
