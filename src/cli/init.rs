//! `regret init`: a commented spec to start from.

use crate::error::Result;
use crate::results::files::{self, FileKind};
use std::path::PathBuf;

const TEMPLATE: &str = include_str!("init.toml");

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  regret init
  regret init slots.toml")]
pub struct Args {
    /// Where to write the spec. A file that exists is never replaced
    #[arg(default_value = "study.toml")]
    file: PathBuf,
}

pub fn run(Args { file }: Args) -> Result<()> {
    let shown = file.to_string_lossy();
    files::write(&file, FileKind::Spec, TEMPLATE.as_bytes())?;
    super::tell(format_args!(
        "Wrote {shown}. Next: regret run {}",
        shlex::try_quote(&shown).unwrap_or_default()
    ));
    Ok(())
}
