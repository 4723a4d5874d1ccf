//! One domain's links, read a few at a time and written for another server.

use std::collections::HashMap;
use std::io::Write;
use std::path::Path;
use std::sync::Arc;

use domain::address::to_path;
use futures_util::stream::{self, StreamExt};
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use super::redirects::{self, Forwarded, Redirect};
use super::{Request, caddy, file_name, html, nginx};
use crate::domains::{self, DomainId};
use crate::download::Outbox;
use crate::links::{Address, Link, LinkStore, Scan, matching};
use crate::{Download, Error, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Server {
    Nginx,
    Caddy,
    /// A host that reads a `_redirects` file.
    Redirects,
    /// Any that serves files.
    Html,
}

pub struct StaticSite {
    link_store: Arc<LinkStore>,
    server: Server,
    domain: DomainId,
    /// `None` once every link has been read.
    scan: Option<Scan>,
    /// What the file begins with, until that has been taken.
    start: String,
    caddy_paths: caddy::Paths,
    forwarded: Forwarded,
    /// A line for each link that is left out or changed. None names a destination.
    pub notes: Vec<String>,
    pub exported: u64,
    pub left_out: u64,
}

impl StaticSite {
    pub async fn open(link_store: &Arc<LinkStore>, request: Request<'_>, server: Server) -> Result<Self> {
        let scan = request.scan(link_store).await?;
        let domain = match request.domain {
            Some(host) => domains::with_host(&link_store.domains, host)
                .ok_or_else(|| Error::invalid("domain", "No short links are on that domain."))?,
            None => usual_domain(link_store, request.scan(link_store).await?).await?,
        };
        let base = domain.base_url(&link_store.domains);
        let (usage, start) = match server {
            Server::Nginx => ("Include this file in that server block.", ""),
            Server::Caddy => ("Import this file in that site block.", caddy::START),
            Server::Redirects | Server::Html => ("Publish this file as _redirects.", ""),
        };
        Ok(Self {
            link_store: link_store.clone(),
            server,
            domain,
            scan: Some(scan),
            start: format!("# The short links of {}. {usage}\n{start}", base.host()),
            caddy_paths: Default::default(),
            forwarded: Default::default(),
            notes: Vec::new(),
            exported: 0,
            left_out: 0,
        })
    }

    /// The next part of a configuration file. The notes are comments at its end.
    pub async fn next_text(&mut self) -> Result<Option<String>> {
        if self.scan.is_none() {
            return Ok(None);
        }
        let mut text = std::mem::take(&mut self.start);
        match self.next().await? {
            Some(redirects) => text.extend(redirects.iter().map(|redirect| self.lines(redirect))),
            None => {
                let forwarded = self.forwarded.take();
                text +=
                    &if self.server == Server::Caddy { self.caddy_paths.end(&forwarded) } else { forwarded };
                text.extend(self.notes.iter().map(|note| format!("# {note}\n")));
            }
        }
        Ok(Some(text))
    }

    fn lines(&mut self, redirect: &Redirect) -> String {
        let (server, status) = (self.server, redirect.status);
        self.forwarded.add(redirect, |address, is_loose, pattern| match server {
            Server::Nginx => nginx::forwarding_line(address, is_loose, pattern, status),
            Server::Caddy => caddy::forwarding_line(address, is_loose, pattern, status),
            Server::Redirects | Server::Html => redirects::forwarding_line(address, pattern, status),
        });
        match server {
            Server::Nginx => nginx::lines(redirect),
            Server::Caddy => self.caddy_paths.add(redirect),
            Server::Redirects | Server::Html => redirects::lines(redirect),
        }
    }

    /// The notes aren't among the pages, since the folder is to be published.
    pub async fn write_pages(&mut self, folder: &Path) -> Result<()> {
        while let Some(redirects) = self.next().await? {
            let written = redirects.iter().try_for_each(|redirect| html::write(folder, redirect));
            written.map_err(|error| Error::refused(format!("Can’t write {error}.")))?;
        }
        Ok(())
    }

    pub(super) fn download(self) -> Download {
        let store = &self.link_store.store;
        let file_name = match self.server {
            Server::Nginx => file_name(store, "conf"),
            Server::Caddy => file_name(store, "caddy"),
            Server::Redirects => "_redirects".into(),
            Server::Html => return self.zip(),
        };
        let next = async |mut site: Self| Ok(site.next_text().await?.map(|text| (text.into_bytes(), site)));
        let chunks = stream::try_unfold(self, next).boxed();
        // A browser would add `.txt` to the name of text.
        Download { file_name, media_type: "application/octet-stream", chunks }
    }

    /// The pages in `site`, and the notes beside that.
    fn zip(self) -> Download {
        let file_name = file_name(&self.link_store.store, "zip");
        let outbox = Outbox::default();
        let state = (self, Some(ZipWriter::new_stream(outbox.clone())), outbox);
        let chunks = stream::try_unfold(state, async |(mut site, zip, outbox)| {
            let Some(mut zip) = zip else { return Ok(None) };
            let redirects = site.next().await?;
            let files: Vec<_> = match &redirects {
                Some(redirects) => {
                    let pages = redirects.iter().flat_map(html::files);
                    pages.map(|(name, page)| (format!("site/{name}"), page)).collect()
                }
                None => {
                    vec![("notes.txt".into(), format!("{}\n{}\n", site.summary(), site.notes.join("\n")))]
                }
            };
            for (name, text) in files {
                zip.start_file(name, SimpleFileOptions::default()).map_err(Error::internal)?;
                zip.write_all(text.as_bytes()).map_err(Error::internal)?;
            }
            let zip = match redirects {
                Some(_) => Some(zip),
                None => zip.finish().map(|_| None).map_err(Error::internal)?,
            };
            Ok(Some((outbox.take(), (site, zip, outbox))))
        });
        Download { file_name, media_type: "application/zip", chunks: chunks.boxed() }
    }

    pub fn summary(&self) -> String {
        let host = self.domain.base_url(&self.link_store.domains).host().to_owned();
        format!("Links of {host} exported: {}. Left out: {}.", self.exported, self.left_out)
    }

    async fn next(&mut self) -> Result<Option<Vec<Redirect>>> {
        let link_store = self.link_store.clone();
        let Some(scan) = &mut self.scan else { return Ok(None) };
        let Some(links) = scan.next(&link_store.rules).await? else {
            self.scan = None;
            return Ok(None);
        };
        let links = Link::complete(link_store.store.read(), links).await?;
        let mut addresses: HashMap<_, Vec<_>> = HashMap::new();
        let ids = Vec::from_iter(links.iter().map(|link| link.id));
        for address in matching::addresses(&link_store.store, &ids).await? {
            addresses.entry(address.link_id).or_default().push(address);
        }
        let each = |link: &Link| self.redirect(link, addresses.remove(&link.id).unwrap_or_default());
        Ok(Some(links.iter().filter_map(each).collect()))
    }

    fn redirect(&mut self, link: &Link, addresses: Vec<Address>) -> Option<Redirect> {
        let base = link.domain.base_url(&self.link_store.domains);
        let name = |address: &str| format!("{}{}/{}", base.host(), base.path(), to_path(address));
        // A folder of pages is published at the base path, and the others are given whole paths.
        let base_path = if self.server == Server::Html { "" } else { base.path() };
        let planned = match link.domain == self.domain {
            true => redirects::plan(&self.link_store.rules, link),
            false => Err("it is on another domain, which needs an export of its own"),
        };
        let (mut redirect, note) = planned
            .inspect_err(|why| {
                self.left_out += 1;
                self.notes.push(format!("Left out {}: {why}.", name(link.address())));
            })
            .ok()?;
        self.exported += 1;
        self.notes.extend(note.map(|note| format!("Changed {}: {note}.", name(link.address()))));
        let can_forward =
            self.server != Server::Html && (self.server != Server::Nginx || nginx::can_forward(&redirect));
        if !can_forward && !std::mem::take(&mut redirect.patterns).is_empty() {
            self.notes
                .push(format!("Changed {}: this format can’t forward its paths.", name(link.address())));
        }
        for address in &addresses {
            let spelling = DomainId::split(&address.key).1;
            let is_fit = match self.server {
                Server::Html => html::can_hold(spelling),
                // nginx merges slashes before it looks for a location.
                Server::Nginx => !spelling.contains("//"),
                Server::Caddy | Server::Redirects => true,
            };
            if !is_fit {
                let why = "this format can’t hold that address, though it has the link’s others";
                self.notes.push(format!("Left out {}: {why}.", name(spelling)));
                continue;
            }
            let path = format!("{base_path}/{spelling}")[1..].to_owned();
            redirect.addresses.push(path.clone());
            if address.has_fold && link.aliases.iter().any(|alias| alias == spelling) {
                redirect.aliases.push(path);
            }
        }
        Some(redirect)
    }
}

/// The main one, or if no link is on that, the first link's.
async fn usual_domain(link_store: &LinkStore, mut scan: Scan) -> Result<DomainId> {
    let mut first = None;
    while let Some(links) = scan.next(&link_store.rules).await? {
        if links.iter().any(|link| link.domain == DomainId::MAIN) {
            return Ok(DomainId::MAIN);
        }
        first = first.or(links.first().map(|link| link.domain));
    }
    Ok(first.unwrap_or_default())
}
