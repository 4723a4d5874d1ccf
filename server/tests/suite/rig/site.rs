use std::sync::{Arc, Mutex};

use axum::Router;
use axum::extract::Request;
use tokio::net::TcpListener;

/// A web site on loopback, which remembers the paths that it was asked for.
pub struct Site {
    pub port: u16,
    asked: Arc<Mutex<Vec<String>>>,
}

impl Site {
    pub async fn start(ip: &str, router: Router) -> Self {
        let listener = TcpListener::bind((ip, 0)).await.unwrap();
        let port = listener.local_addr().unwrap().port();
        let asked = Arc::<Mutex<Vec<String>>>::default();
        let log = asked.clone();
        let router = router.layer(tower::util::MapRequestLayer::new(move |request: Request| {
            log.lock().unwrap().push(request.uri().path().into());
            request
        }));
        tokio::spawn(async { axum::serve(listener, router).await });
        Self { port, asked }
    }

    pub fn url(&self, path: &str) -> String {
        format!("http://127.0.0.1:{}{path}", self.port)
    }

    pub fn asked(&self) -> Vec<String> {
        self.asked.lock().unwrap().clone()
    }
}
