use clap::{Arg, CommandFactory};

const INTRODUCTION: &str = "# Settings

Each is a variable and a flag: `PITH_LISTEN` is `--listen`. A flag wins over a variable, and a \
variable over the file of
`NAME=VALUE` lines that `PITH_CONFIG` names. An [installed](install.md) Pith reads \
`/etc/pith/pith.env`. Those with †
can instead be in a file of their own, which a variable such as `DATABASE_URL_FILE` names.
This page is generated from `pith serve --help`.
";

#[test]
fn the_manual_has_every_setting() {
    let cli = pith::Cli::command();
    let all =
        Vec::from_iter(cli.get_arguments().chain(cli.find_subcommand("serve").unwrap().get_arguments()));
    let name = |argument: &Arg| argument.get_env().unwrap().display().to_string();
    let exists = |variable: &str| all.iter().any(|other| name(other) == variable);
    let mut page = INTRODUCTION.to_owned();
    let mut heading = None;
    for argument in all.iter().filter(|it| !name(it).strip_suffix("_FILE").is_some_and(exists)) {
        if std::mem::replace(&mut heading, argument.get_help_heading()) != heading {
            page +=
                &format!("\n## {}\n\n| variable | default | meaning |\n|---|---|---|\n", heading.unwrap());
        }
        let help = argument.get_help().unwrap().to_string().replace('<', "&lt;");
        let (meaning, default) = help.trim_end_matches(']').split_once(" [default: ").unwrap_or((&help, ""));
        let value = argument.get_default_values().first().map(|value| value.display().to_string());
        let mark = if exists(&(name(argument) + "_FILE")) { " †" } else { "" };
        page += &format!(
            "| `{}`{mark} | {} | {meaning} |\n",
            name(argument),
            value.as_deref().unwrap_or(default)
        );
    }
    super::is_current("docs/settings.md", &page);
}
