//! What the experiments found, as a page, as files and in the terminal.

use std::path::PathBuf;

use anyhow::Result;
use sigdet_report::{Figure, Page};

/// A published statement beside what was measured.
pub(crate) struct Claim {
    pub(crate) published: &'static str,
    pub(crate) measured: String,
    pub(crate) holds: bool,
    /// Shown when it does not hold.
    pub(crate) why_not: String,
}

/// The page, the files beside it and the terminal, written together.
pub(crate) struct Report {
    page: Page,
    folder: PathBuf,
}

impl Report {
    pub(crate) fn start(folder: PathBuf, method: &str) -> Result<Self> {
        std::fs::create_dir_all(&folder)?;
        println!("{method}");
        Ok(Self { page: Page::new("The papers, reproduced").paragraph(method), folder })
    }

    pub(crate) fn finish(self) -> Result<()> {
        let index = self.folder.join("index.html");
        std::fs::write(&index, self.page.to_html()?)?;
        println!("\nThe figures are in {}", index.display());
        Ok(())
    }

    pub(crate) fn heading(self, title: &str, setting: &str) -> Self {
        println!("\n== {title} ==\n{setting}");
        Self { page: self.page.heading(title).paragraph(setting), ..self }
    }

    pub(crate) fn claims(self, name: &str, claims: Vec<Claim>) -> Result<Self> {
        let row = |Claim { published, measured, holds, why_not }| {
            let verdict = if holds { "Agrees.".into() } else { format!("Differs. {why_not}") };
            println!("\npublished: {published}\nmeasured:  {measured}\n           {verdict}");
            vec![published.into(), measured, verdict]
        };
        let rows: Vec<_> = claims.into_iter().map(row).collect();
        self.table_on_page(name, &["published", "measured", "verdict"], &rows)
    }

    pub(crate) fn table(self, name: &str, header: &[&str], rows: &[Vec<String>]) -> Result<Self> {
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
    pub(crate) fn figure(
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
        let mut file = csv::Writer::from_path(self.folder.join(format!("{name}.csv")))?;
        file.write_record(header)?;
        rows.iter().try_for_each(|row| file.write_record(row))?;
        Ok(file.flush()?)
    }
}
