//! `serve`.

use std::net::SocketAddr;

use clap::builder::BoolishValueParser;
use model::{Error, Result};
use tokio::net::TcpListener;

use super::output::print;
use crate::{
    demo,
    metrics::Metrics,
    server,
    settings::{DEFAULT_LISTEN, Settings, ignore_empty_variable},
};

#[derive(clap::Args)]
#[command(mut_args = ignore_empty_variable)]
pub struct Serve {
    /// The address to listen on
    #[arg(long, env = "COUNTERSIGN_LISTEN", default_value = DEFAULT_LISTEN, value_name = "ADDRESS")]
    listen: String,
    /// Serve Prometheus metrics at /metrics on this other address, such as 127.0.0.1:9090
    #[arg(long, env = "COUNTERSIGN_METRICS_LISTEN", value_name = "ADDRESS")]
    metrics_listen: Option<String>,
    /// Add a sample tenant, once, and print its password
    #[arg(long, env = "COUNTERSIGN_DEMO", value_parser = BoolishValueParser::new())]
    demo: bool,
    /// Look at a restored copy safely: read no mailbox, and run no mail, webhook, timer or other task
    #[arg(long)]
    trial: bool,
}

impl Serve {
    pub async fn run(self, settings: &Settings) -> Result<()> {
        let (listener, address) = bind(&self.listen).await?;
        let engine = settings.engine_serving(&address.to_string()).await?;
        let url = engine.public_url();
        let mut lines = vec![format!(
            "Countersign {} is listening on {address}",
            env!("CARGO_PKG_VERSION")
        )];
        lines.extend([
            format!("  Console      {url}/"),
            format!("  MCP          {url}/mcp"),
        ]);
        let metrics = Metrics::new();
        if let Some(listen) = &self.metrics_listen {
            let (listener, address) = bind(listen).await?;
            metrics.serve(listener, engine.clone());
            lines.push(format!("  Metrics      http://{address}/metrics"));
        }
        if self.demo {
            lines.push(format!("  Help centre  {url}/help/{}/", demo::SLUG));
            lines.push(format!(
                "  Sample site  {url}/help/{}/widget/sample",
                demo::SLUG
            ));
            lines.push(match demo::add(&engine).await? {
                Some(password) => {
                    format!("Sign in as {} with the password {password}", demo::EMAIL)
                }
                None => format!(
                    "Sign in as {}, with the password printed on the first run",
                    demo::EMAIL
                ),
            });
        }
        lines.extend(
            auth::link::setup(&engine)?
                .map(|link| format!("Set it up with this single-use link:\n  {link}")),
        );
        lines.extend(engine.installation().upgrade_backup().map(|file| {
            format!(
                "The database from before the upgrade is kept for up to a week in {}",
                file.display()
            )
        }));
        if self.trial {
            lines.push("This is a trial: no mail or webhook goes in or out".to_owned());
        }
        print(lines.join("\n"))?;
        desk::search::start(&engine);
        let tasks = (!self.trial).then(|| engine.start_tasks());
        server::run(listener, engine.clone(), metrics).await;
        if let Some(tasks) = tasks {
            tasks.stop().await;
        }
        desk::help::save_views(&engine).await;
        let installation = engine.installation();
        if !installation.location().is_postgres() {
            // Outdates the copies that were made while the server ran.
            installation.skip_ids_if_copied(engine.now())?;
        }
        Ok(())
    }
}

async fn bind(listen: &str) -> Result<(TcpListener, SocketAddr)> {
    let bound = TcpListener::bind(listen)
        .await
        .and_then(|listener| Ok((listener.local_addr()?, listener)));
    let (address, listener) = bound
        .map_err(|error| Error::unavailable(format_args!("cannot listen on {listen}: {error}")))?;
    Ok((listener, address))
}
