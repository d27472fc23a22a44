//! The papers' experiments over many training sets, beside what each paper claims.

mod semiparam;
mod srm;

use std::fs::File;
use std::path::PathBuf;

use anyhow::Result;
use clap::ValueEnum;
use sigdet_report::{Figure, Page};

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub(crate) enum Paper {
    /// Amehraye and Fillatre
    Semiparam,
    /// Richard and Lengellé
    Srm,
}

pub(crate) fn run(paper: Option<Paper>, draws: u64) -> Result<()> {
    let folder = crate::repository().join("target/reproduce");
    std::fs::create_dir_all(&folder)?;
    let method = format!(
        "Every figure is a mean over {draws} training sets, each tested on fresh data, with its \
         95% interval."
    );
    println!("{method}");
    let mut report = Report { page: Page::new("The papers, reproduced").paragraph(method), folder };
    if paper != Some(Paper::Srm) {
        report = semiparam::run(report, draws)?;
    }
    if paper != Some(Paper::Semiparam) {
        report = srm::run(report, draws)?;
    }
    let index = report.folder.join("index.html");
    std::fs::write(&index, report.page.to_html()?)?;
    println!("\nThe figures are in {}", index.display());
    Ok(())
}

/// A published statement beside what was measured.
struct Claim {
    published: &'static str,
    measured: String,
    holds: bool,
    /// Shown when it does not hold.
    why_not: String,
}

/// The page, the files beside it and the terminal, written together.
struct Report {
    page: Page,
    folder: PathBuf,
}

impl Report {
    fn heading(self, title: &str, setting: &str) -> Self {
        println!("\n== {title} ==\n{setting}");
        Self { page: self.page.heading(title).paragraph(setting), ..self }
    }

    fn claims(self, name: &str, claims: Vec<Claim>) -> Result<Self> {
        let row = |Claim { published, measured, holds, why_not }| {
            let verdict = if holds { "Agrees.".into() } else { format!("Differs. {why_not}") };
            println!("\npublished: {published}\nmeasured:  {measured}\n           {verdict}");
            vec![published.into(), measured, verdict]
        };
        let rows: Vec<_> = claims.into_iter().map(row).collect();
        self.table_on_page(name, &["published", "measured", "verdict"], &rows)
    }

    fn table(self, name: &str, header: &[&str], rows: &[Vec<String>]) -> Result<Self> {
        let lines: Vec<Vec<&str>> = [header.to_vec()]
            .into_iter()
            .chain(rows.iter().map(|row| row.iter().map(String::as_str).collect()))
            .collect();
        let width = |column: usize| {
            lines.iter().map(|line| line[column].chars().count()).fold(0, usize::max)
        };
        println!();
        for line in &lines {
            println!(
                "{}",
                line.iter()
                    .enumerate()
                    .map(|(column, cell)| format!("{cell:0$}  ", width(column)))
                    .collect::<String>()
                    .trim_end()
            );
        }
        self.table_on_page(name, header, rows)
    }

    fn table_on_page(self, name: &str, header: &[&str], rows: &[Vec<String>]) -> Result<Self> {
        self.save(name, header, rows)?;
        Ok(Self { page: self.page.table(header, rows), ..self })
    }

    /// Adds a figure, and saves its numbers as `name.csv`.
    fn figure(
        self,
        name: &str,
        title: &str,
        caption: &str,
        figure: impl Into<Figure>,
        header: &[&str],
        numbers: Vec<Vec<f64>>,
    ) -> Result<Self> {
        let rows: Vec<Vec<String>> =
            numbers.iter().map(|row| row.iter().map(f64::to_string).collect()).collect();
        self.save(name, header, &rows)?;
        Ok(Self {
            page: self.page.figure(title, format!("{caption} Numbers: {name}.csv."), figure),
            ..self
        })
    }

    fn save(&self, name: &str, header: &[&str], rows: &[Vec<String>]) -> Result<()> {
        Ok(sigdet_io::write_table_csv(
            File::create(self.folder.join(format!("{name}.csv")))?,
            header,
            rows,
        )?)
    }
}
