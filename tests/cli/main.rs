//! The real binary, as users and scripts meet it.

mod check;
#[cfg(unix)]
mod consumers;
#[cfg(unix)]
mod containers;
mod convert;
mod explain;
mod fix;
mod formats;
#[cfg(target_os = "linux")]
mod guards;
mod library;
mod looking;
#[cfg(unix)]
mod project;
#[cfg(unix)]
#[path = "../common/pty.rs"]
mod pty;
mod public;
#[cfg(unix)]
mod recipes;
mod teaching;
#[cfg(target_os = "linux")]
mod terminal;
#[cfg(target_os = "linux")]
mod triage;
#[cfg(target_os = "linux")]
mod writing;

use std::path::Path;

use serde_json::Value;

const BINARY: &str = env!("CARGO_BIN_EXE_mojiscope");

struct Run {
    status: i32,
    out: Vec<u8>,
    err: String,
}

impl Run {
    fn text(&self) -> &str {
        str::from_utf8(&self.out).unwrap()
    }

    /// These fields of each of its findings, joined by spaces.
    fn findings(&self, fields: &str) -> Vec<String> {
        self.rows()
            .iter()
            .filter(|row| row["type"] == "finding")
            .map(|row| fields_of(row, fields))
            .collect()
    }

    fn groups(&self, fields: &str) -> Vec<String> {
        let summary = self.rows().pop().unwrap();
        summary["groups"]
            .as_array()
            .unwrap()
            .iter()
            .map(|group| fields_of(group, fields))
            .collect()
    }

    fn rows(&self) -> Vec<Value> {
        self.text()
            .lines()
            .map(|row| serde_json::from_str(row).unwrap())
            .collect()
    }
}

fn fields_of(row: &Value, fields: &str) -> String {
    let shown = |field: &str| {
        row[field]
            .as_str()
            .map_or_else(|| row[field].to_string(), String::from)
    };
    fields.split(' ').map(shown).collect::<Vec<_>>().join(" ")
}

fn run_program(program: &str, folder: &Path, arguments: &[&str], input: &[u8]) -> Run {
    let output = assert_cmd::Command::new(program)
        .current_dir(folder)
        .args(arguments)
        .write_stdin(input)
        .output()
        .unwrap();
    Run {
        status: output.status.code().unwrap_or(-1),
        out: output.stdout,
        err: String::from_utf8_lossy(&output.stderr).into_owned(),
    }
}

/// Runs the space-separated `arguments` on `input`.
fn run(arguments: &str, input: impl AsRef<[u8]>) -> Run {
    run_program(
        BINARY,
        Path::new("."),
        &arguments.split(' ').collect::<Vec<_>>(),
        input.as_ref(),
    )
}

/// A scratch folder to run commands in.
struct Folder(tempfile::TempDir);

impl Folder {
    fn with(files: &[(&str, &[u8])]) -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        for (name, contents) in files {
            std::fs::create_dir_all(folder.path(name).parent().unwrap()).unwrap();
            std::fs::write(folder.path(name), contents).unwrap();
        }
        folder
    }

    fn path(&self, name: &str) -> std::path::PathBuf {
        self.0.path().join(name)
    }

    fn run(&self, arguments: &str) -> Run {
        run_program(
            BINARY,
            self.0.path(),
            &arguments.split(' ').collect::<Vec<_>>(),
            b"",
        )
    }

    /// Runs a script in which `mojiscope` is the binary under test.
    #[cfg(unix)]
    fn shell(&self, script: &str) -> Run {
        let script = format!(
            "PATH='{}':$PATH\n{script}",
            Path::new(BINARY).parent().unwrap().display()
        );
        run_program("bash", self.0.path(), &["-c", &script], b"")
    }

    fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap()
    }

    fn names(&self) -> Vec<String> {
        let mut names: Vec<String> = self
            .0
            .path()
            .read_dir()
            .unwrap()
            .map(|entry| entry.unwrap().file_name().into_string().unwrap())
            .collect();
        names.sort();
        names
    }
}

/// Each finding as `line:column code`.
fn findings(flags: &str, input: impl AsRef<[u8]>) -> Vec<String> {
    let rows = run(format!("check --format json {flags}").trim(), input).rows();
    let findings = rows.iter().filter(|row| row["type"] == "finding");
    findings
        .map(|row| {
            format!(
                "{}:{} {}",
                row["line"],
                row["column"],
                row["code"].as_str().unwrap()
            )
        })
        .collect()
}

fn encoded(text: &str, label: &str) -> Vec<u8> {
    encoding_rs::Encoding::for_label(label.as_bytes())
        .unwrap()
        .encode(text)
        .0
        .into()
}

fn utf16le(text: &str) -> Vec<u8> {
    text.encode_utf16().flat_map(u16::to_le_bytes).collect()
}

fn gzip(contents: &[u8]) -> Vec<u8> {
    let mut archive = Vec::new();
    std::io::Read::read_to_end(
        &mut flate2::read::GzEncoder::new(contents, Default::default()),
        &mut archive,
    )
    .unwrap();
    archive
}
