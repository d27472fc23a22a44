//! The manual's commands run, and it names every option.

use super::*;

fn page(name: &str) -> String {
    fs::read_to_string(std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join(name)).unwrap()
}

/// Blocks marked `sh` run here, in order. Those that build or install are marked `shell`.
#[cfg(unix)]
#[test]
fn the_commands_in_the_manual_run() {
    for name in ["README.md", "docs/tutorial.md", "docs/methods.md", "docs/commands.md"] {
        let (desk, text) = (Desk::new(), page(name));
        let blocks: Vec<&str> =
            text.split("```sh\n").skip(1).map(|rest| rest.split_once("```").unwrap().0).collect();
        assert!(!blocks.is_empty(), "{name}");
        succeeded(desk.shell(&blocks.concat()));
    }
}

#[test]
fn the_reference_names_every_command_and_option() {
    let (desk, reference) = (Desk::new(), page("docs/commands.md"));
    let help = desk.text("--help");
    let commands = help
        .lines()
        .skip_while(|line| *line != "Commands:")
        .skip(1)
        .filter(|line| !line.starts_with("   "));
    for command in commands
        .map_while(|line| line.split_whitespace().next())
        .filter(|&command| command != "help")
    {
        assert!(reference.contains(&format!("sigdet {command}")), "{command}");
        for option in desk
            .text(&format!("{command} -h"))
            .split_whitespace()
            .filter(|word| word.starts_with("--"))
        {
            let option = option.trim_end_matches([',', ';', '.', ':']);
            assert!(
                ["--help", "--output"].contains(&option)
                    || reference.contains(&format!("`{option}")),
                "{command} {option}"
            );
        }
    }
}
