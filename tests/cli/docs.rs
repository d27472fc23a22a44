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

/// The anchor that GitHub gives a heading.
fn anchor(heading: &str) -> String {
    let is_kept = |letter: &char| letter.is_alphanumeric() || " -_".contains(*letter);
    let words = heading.trim_start_matches('#').trim().to_lowercase();
    words.chars().filter(is_kept).collect::<String>().replace(' ', "-")
}

#[test]
fn every_link_leads_somewhere() {
    let root = std::path::Path::new(env!("CARGO_MANIFEST_DIR"));
    let within =
        |folder: &str| fs::read_dir(root.join(folder)).unwrap().map(|own| own.unwrap().path());
    let pages =
        within(".").chain(within("docs")).chain(within("crates").map(|own| own.join("README.md")));
    let mut checked = 0;
    for path in pages.filter(|path| path.extension() == Some("md".as_ref()) && path.exists()) {
        let text = fs::read_to_string(&path).unwrap();
        let links = text.split("](").skip(1).filter_map(|rest| rest.split_once(')'));
        let pictures = text.split("src=\"").skip(1).filter_map(|rest| rest.split_once('"'));
        for (link, _) in links.chain(pictures).filter(|(link, _)| !link.contains("://")) {
            let (file, section) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { path.clone() } else { path.with_file_name(file) };
            assert!(target.exists(), "{}: {link}", path.display());
            if !section.is_empty() {
                let text = fs::read_to_string(target).unwrap();
                let mut anchors = text.lines().filter(|line| line.starts_with('#')).map(anchor);
                assert!(anchors.any(|own| own == section), "{}: {link}", path.display());
            }
            checked += 1;
        }
    }
    assert!(checked > 0);
}
