use super::*;

#[test]
fn each_usual_error_is_read() {
    for (message, meaning) in [
        (
            "UnicodeDecodeError: 'utf-8' codec can't decode byte 0x92 in position 5: invalid start byte",
            "92 is probably windows-1252's ’",
        ),
        (
            "'utf-8' codec can't decode byte 0xff in position 0: invalid start byte",
            "the text is UTF-16",
        ),
        (
            "'utf-8' codec can't decode byte 0xff in position 9: invalid start byte",
            "windows-1252's ÿ",
        ),
        (
            "SyntaxError: invalid non-printable character U+00A0",
            "NO-BREAK SPACE",
        ),
        (
            "SyntaxError: invalid character '“' (U+201C)",
            "where the syntax has no place for it",
        ),
        (r"KeyError: '\ufeffid'", "met a byte order mark"),
        (
            "'utf-8' codec can't decode byte 0x8b in position 1: invalid start byte",
            "gzip",
        ),
        (
            "'utf-8' codec can't decode bytes in position 4094-4095: unexpected end of data",
            "cut by bytes",
        ),
        (
            "'charmap' codec can't decode byte 0x9d in position 20: character maps to <undefined>",
            "such as ” (e2 80 9d)",
        ),
        (
            "'ascii' codec can't decode byte 0xc3 in position 3: ordinal not in range(128)",
            "such as é (c3 a9)",
        ),
        (
            r"UnicodeDecodeError('utf-8', b'caf\xe9 au', 3, 4, 'invalid continuation byte')",
            "windows-1252's é",
        ),
        (
            r"'latin-1' codec can't encode character '\u2019' in position 3: ordinal not in range(256)",
            "in ISO-8859-1, which lacks it",
        ),
        (
            r"'utf-8' codec can't encode character '\udce9' in position 3: surrogates not allowed",
            "windows-1252's é",
        ),
        (
            r"SyntaxError: Non-UTF-8 code starting with '\xe9' in file a.py on line 3",
            "windows-1252's é",
        ),
        (
            r#"ERROR:  invalid byte sequence for encoding "UTF8": 0xe9 0x20 0x61"#,
            "e9 is probably windows-1252's é",
        ),
        (
            r#"ERROR:  invalid byte sequence for encoding "UTF8": 0xef 0xf0 0xe8"#,
            "windows-1251's п",
        ),
        (
            r#"ERROR:  invalid byte sequence for encoding "UTF8": 0x00"#,
            "UTF-16",
        ),
        (
            r#"character with byte sequence 0xc2 0x92 in encoding "UTF8" has no equivalent in encoding "WIN1252""#,
            "windows-1252's ’, once read as Latin-1",
        ),
        (
            r#"character with byte sequence 0x9d in encoding "WIN1252" has no equivalent in encoding "UTF8""#,
            "probably UTF-8",
        ),
        (
            r"ERROR 1366 (HY000): Incorrect string value: '\xF0\x9F\x98\x80\xF0\x9F...' for column 'a' at row 1",
            "holds only three",
        ),
        (
            r"Incorrect string value: '\xFCller' for column 'name' at row 2",
            "windows-1252's ü",
        ),
        (
            r"Incorrect string value: '\xC5\x82' for column 'name' at row 2",
            "ł",
        ),
        (
            "'ascii' codec can't decode byte 0x92 in position 3",
            "windows-1252's ’",
        ),
        (
            r#"-e:1:in `encode': "\\xE9" from ASCII-8BIT to UTF-8"#,
            "windows-1252's é",
        ),
        (
            r"'utf-8' codec can't encode character '\ud83d' in position 0: surrogates not allowed",
            "half of a UTF-16 pair",
        ),
        (
            "'utf-8' codec can't decode byte 0xe9 in position 3: unexpected end of data",
            "windows-1252's é",
        ),
        (
            "'gbk' codec can't decode byte 0xbd in position 8: incomplete multibyte sequence",
            "probably UTF-8",
        ),
        (
            "incompatible character encodings: ASCII-8BIT and UTF-8",
            "raw bytes",
        ),
        (
            "ERROR 1300 (HY000): Invalid utf8mb4 character string: 'E92061'",
            "windows-1252's é",
        ),
        (
            "java.nio.charset.MalformedInputException: Input length = 1",
            "Java read the data as UTF-8",
        ),
        (
            "JsonParseException: Invalid UTF-8 start byte 0xa0",
            "NO-BREAK SPACE",
        ),
        (
            "JsonParseException: Invalid UTF-8 middle byte 0x20",
            "legacy encoding",
        ),
        (
            "A.java:1: error: unmappable character (0x92) for encoding UTF-8",
            "’",
        ),
        (
            "TypeError [ERR_ENCODING_INVALID_ENCODED_DATA]: The encoded data was not valid for encoding utf-8",
            "Node read",
        ),
        (
            "SyntaxError: Unexpected token \u{feff} in JSON at position 0",
            "byte order mark",
        ),
        (
            "SyntaxError: Unexpected token '\u{fffd}', \"\u{fffd}\u{fffd}{\"... is not valid JSON",
            "U+FFFD",
        ),
        (
            "SyntaxError: Bad control character in string literal in JSON at position 12",
            "UTF-16 units",
        ),
        (
            "Cannot convert argument to a ByteString because the character at index 3 has a value of 8217 which is greater than 255.",
            "’",
        ),
        (
            r#""\xE9" followed by " " on UTF-8 (Encoding::InvalidByteSequenceError)"#,
            "windows-1252's é",
        ),
        (
            r#""\xC3" from ASCII-8BIT to UTF-8 (Encoding::UndefinedConversionError)"#,
            "probably UTF-8",
        ),
        (
            "U+2019 from UTF-8 to ISO-8859-1 (Encoding::UndefinedConversionError)",
            "lacks it",
        ),
        (
            "in `split': invalid byte sequence in UTF-8 (ArgumentError)",
            "Ruby read the data as UTF-8",
        ),
    ] {
        let found = ErrorMessage::parse(message)
            .unwrap_or_else(|| panic!("{message}"))
            .meaning();
        assert!(found.contains(meaning), "{message}\n{found}");
    }
}

#[test]
fn the_table_is_well_formed() {
    for form in &TABLE.message {
        assert!(Regex::new(&form.pattern).is_ok(), "{}", form.pattern);
    }
    assert!(
        TABLE
            .sign
            .iter()
            .flat_map(|sign| &sign.damage)
            .all(|id| Damage::named(id).is_some())
    );
}
