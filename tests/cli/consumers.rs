//! After `fix` or `convert`, the program that a file is for reads the right text. `.ci/run` installs those programs.

use crate::{Folder, encoded};

const GERMAN: &str = "Grüße aus Köln";
const POLISH: &str = "Zażółć gęślą jaźń";
const RUSSIAN: &str = "Привет из Москвы";

/// Saves `source`, with `text` for each `@@`, as `name` in `encoding`. `reader` must print `text` after each of
/// `commands` has rewritten that file.
fn assert_read(
    name: &str,
    source: &str,
    (text, encoding): (&str, &str),
    commands: &[&str],
    reader: &str,
) {
    let bytes = encoded(&source.replace("@@", text), encoding);
    for command in commands {
        let folder = Folder::with(&[(name, &bytes)]);
        let read = folder.shell(&format!(
            "export LC_ALL=C.UTF-8; mojiscope {command} {name} -o {name} && {reader}"
        ));
        let printed = String::from_utf8_lossy(&read.out);
        assert!(
            read.status == 0 && printed.contains(text),
            "{command} {name}: {printed}\n{}",
            read.err
        );
        assert_ne!(folder.read(name), bytes, "{command} {name}");
    }
}

fn java(body: &str) -> String {
    let program =
        format!("class R {{ public static void main(String[] a) throws Exception {{ {body} }} }}");
    format!("echo '{program}' > R.java && java -Dfile.encoding=UTF-8 R.java")
}

#[test]
#[ignore = "needs gettext"]
fn gettext() {
    let catalog = "msgid \"\"\nmsgstr \"Content-Type: text/plain; charset=ISO-8859-2\\n\"\n\nmsgid \"a\"\nmsgstr \"@@\"\n";
    let reader = r#"msgfmt a.po && python3 -c 'import gettext; print(gettext.GNUTranslations(open("messages.mo", "rb")).gettext("a"))'"#;
    assert_read(
        "a.po",
        catalog,
        (POLISH, "latin2"),
        &["fix", "convert -t cp1250"],
        reader,
    );
}

#[test]
#[ignore = "needs Python"]
fn python_source_mail_and_markup() {
    for label in [
        "# coding=cp1251",
        "# This file uses the following encoding: cp1251",
        "#!/usr/bin/env python3\n# vim: set fileencoding=cp1251 :",
    ] {
        let source = format!("{label}\nprint('@@')\n");
        assert_read(
            "a.py",
            &source,
            (RUSSIAN, "cp1251"),
            &["fix", "convert -t koi8-r"],
            "python3 a.py",
        );
    }
    assert_read(
        "a.py",
        "print('@@')\n",
        ("สวัสดี…", "utf-8"),
        &["convert -t windows-874"],
        "python3 a.py",
    );

    let mail = "Subject: hi\nMIME-Version: 1.0\nContent-Type: text/plain; charset=koi8-r\nContent-Transfer-Encoding: 8bit\n\n@@\n";
    let reader = r#"python3 -c 'import email, email.policy as p; print(email.message_from_binary_file(open("a.eml", "rb"), policy=p.default).get_content())'"#;
    assert_read(
        "a.eml",
        mail,
        (RUSSIAN, "koi8-r"),
        &["fix", "convert -t cp1251"],
        reader,
    );

    let xhtml = "<?xml version='1.0' encoding='iso-8859-1'?>\n<html><meta charset='iso-8859-1'/><p>@@</p></html>";
    let as_xml = r#"python3 -c 'import xml.etree.ElementTree as x; print(x.parse("a.xhtml").find("p").text)'"#;
    let by_meta = |name: &str| {
        format!(r#"iconv -t utf-8 -f "$(grep -aoP "charset='\K[^']+" {name})" {name}"#)
    };
    assert_read("a.xhtml", xhtml, (GERMAN, "latin1"), &["fix"], as_xml);
    assert_read(
        "a.xhtml",
        xhtml,
        (GERMAN, "latin1"),
        &["fix"],
        &by_meta("a.xhtml"),
    );
    assert_read(
        "a.html",
        "---\ntitle: a\n---\n<meta charset='latin1'><p>@@",
        (GERMAN, "latin1"),
        &["fix"],
        &by_meta("a.html"),
    );
}

#[test]
#[ignore = "needs Java"]
fn java_properties_and_xml() {
    let load = r#"var p = new java.util.Properties(); p.load(new java.io.FileInputStream("a.properties")); System.out.println(p.get("a"));"#;
    assert_read(
        "a.properties",
        "a=@@\n",
        (GERMAN, "latin1"),
        &["fix", "convert"],
        &java(load),
    );

    let parse = r#"System.out.println(javax.xml.parsers.DocumentBuilderFactory.newInstance().newDocumentBuilder().parse("a.xml").getDocumentElement().getTextContent());"#;
    let both = |python: &str| {
        format!(
            r#"{} > java.txt && python3 -c '{python}' | cmp - java.txt && cat java.txt"#,
            java(parse)
        )
    };
    let by_label = r#"import re; b = open("a.xml", "rb").read(); print(re.search("<a>(.*)<", b.decode(re.search(b"encoding=.([^\"]+)", b)[1].decode()))[1])"#;
    for (text, command) in [
        ("①髙橋", "convert -t cp932"),
        ("똠방각하", "convert -t cp949"),
        ("สวัสดี", "convert -t windows-874"),
        (GERMAN, "convert -t latin-1"),
    ] {
        for source in [
            "<a>@@</a>",
            "<?xml version=\"1.0\" encoding=\"UTF-8\"?><a>@@</a>",
        ] {
            assert_read(
                "a.xml",
                source,
                (text, "utf-8"),
                &[command],
                &both(by_label),
            );
        }
    }
}

#[test]
#[ignore = "needs PHP"]
fn php_unserializes() {
    let reader = r#"php -r 'echo unserialize(unserialize(file_get_contents("a.txt"))[0])[0];'"#;
    let source = r#"a:1:{i:0;s:32:"a:1:{i:0;s:14:"@@";}";}"#;
    assert_read(
        "a.txt",
        source,
        (GERMAN, "latin1"),
        &["fix", "convert"],
        reader,
    );
}

#[test]
#[ignore = "needs Vim and hunspell"]
fn vim_and_hunspell() {
    let script = "scriptencoding iso-8859-2\ncall writefile(['@@'], 'out')\n";
    let reader = "vim -es -u NONE --cmd 'set encoding=utf-8' -S a.vim -c q; cat out";
    assert_read(
        "a.vim",
        script,
        (POLISH, "latin2"),
        &["fix", "convert -t cp1250"],
        reader,
    );

    let affixes = "SET ISO8859-1\nSFX A Y 1\nSFX A 0 @@ .\n";
    let reader = "printf '1\\nx/A\\n' > a.dic && echo xgrüße | hunspell -i utf-8 -G -d ./a";
    assert_read("a.aff", affixes, ("grüße", "latin1"), &["fix"], reader);
}

/// A script that runs `psql` with `arguments` on a server of its own, on a socket in the test's folder and not as root.
fn psql(arguments: &str) -> String {
    format!(
        r#"export PATH=$(echo /usr/lib/postgresql/*/bin):$PATH
        run() {{ if [ $(id -u) = 0 ]; then setpriv --reuid nobody "$@"; else "$@"; fi; }}
        chmod 777 . && run initdb -N -U me -E UTF8 -D db >/dev/null && run pg_ctl -s -D db -l log -o "-k $PWD -h ''" start &&
        psql -q -h "$PWD" -U me postgres {arguments}
        status=$?; run pg_ctl -s -D db -m immediate stop; exit $status"#
    )
}

#[test]
#[ignore = "needs PostgreSQL"]
fn postgres_undoes_a_chain_with_the_line_of_explain() {
    let query = |garbled: &str| {
        let explained = crate::run("explain --format json", garbled)
            .rows()
            .remove(0);
        format!(
            "SELECT {} FROM (VALUES ('{garbled}')) AS t (value);\n",
            explained["code"]["postgres"].as_str().unwrap()
        )
    };
    let queries = ["GrÃ¼ÃŸe", "cafÃƒÂ©", "РђСЂС…РёРІ", "Ïðèâåò"]
        .map(query)
        .concat();
    let folder = Folder::with(&[("a.sql", queries.as_bytes())]);
    let printed = folder.shell(&format!(
        "export PGCLIENTENCODING=UTF8; {}",
        psql("-At -f a.sql")
    ));
    assert_eq!(
        printed.text(),
        "Grüße\ncafé\nАрхив\nПривет\n",
        "{}",
        printed.err
    );
}

#[test]
#[ignore = "needs PostgreSQL"]
fn postgres() {
    let reader = &psql("-f a.sql -c 'RESET client_encoding' -Atc 'SELECT * FROM t'");
    let dump =
        "SET client_encoding = 'WIN1251';\nCREATE TABLE t (a text);\nCOPY t FROM stdin;\n@@\n\\.\n";
    assert_read(
        "a.sql",
        dump,
        (RUSSIAN, "cp1251"),
        &["fix", "convert -t koi8-r"],
        reader,
    );
}

#[test]
#[ignore = "needs Python with msgpack, cbor2 and protobuf, and ncurses"]
fn binary_data_of_real_writers_is_not_transcoded() {
    let folder = Folder::with(&[]);
    let made = folder.shell(
        r#"set -e; printf 'x|a terminal,\n\tam, cols#200, bold=\\E[1m, acsc=j\\331k\\277l\\332m\\300,\n' | tic -o . -; mv x/x terminfo; rmdir x
/usr/bin/python3 - <<'END'
import cbor2, msgpack, pickle, struct
from google.protobuf.struct_pb2 import Struct
for number, count in enumerate([1, 3, 2000]):
    rows = [{"name": "Anna Müller", "note": "a fairly long remark about nothing at all", "age": 200 + n} for n in range(count)]
    message = Struct(); message.update({"rows": rows})
    files = {"msgpack": msgpack.packb(rows), "cbor": cbor2.dumps(rows), "protobuf": message.SerializeToString()}
    files.update({f"pickle{protocol}": pickle.dumps(rows, protocol) for protocol in range(6)})
    column = b"NAME".ljust(11, b"\0") + b"C" + bytes(4) + bytes([40]) + bytes(15)
    files["dbf"] = struct.pack("<4BIHH20x", 3, 120, 1, 2, count, 65, 41) + column + b"\r" + " Grüße aus Köln".encode("cp1252").ljust(41) * count
    files["pbm"] = b"P4\n8 %d\n" % (4 * count) + b"\xe4\xf6\xfcn" * count
    files["au"] = b".snd" + struct.pack(">5I", 24, 4 * count, 1, 8000, 1) + b"\xfe\xe7n\xf5" * count
    files["elc"] = b";ELC\x17\0\0\0\n;;; Compiled\n" + b'(defalias (quote f) #[nil "\xc0\xc1!\x87" [message "hi"] 2])\n' * count
    for name, data in files.items():
        open(f"{name}-{number}", "wb").write(data)
END"#,
    );
    assert_eq!(made.status, 0, "{}", made.err);
    assert_eq!(folder.names().len(), 40);
    for name in folder.names() {
        let fixed = folder.run(&format!("fix {name}"));
        assert!(
            fixed.out == folder.read(&name) && fixed.err.contains("error[binary]"),
            "{name}: {}",
            fixed.err
        );
    }
}
