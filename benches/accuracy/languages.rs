//! Which encodings each language is saved in.

/// Languages, and the encodings that they are commonly saved in.
pub const COMMON: [(&str, &str); 15] = [
    ("fr de es pt it sv da fi", "cp1252 mac_roman cp850"),
    ("cs pl hu sk hr", "cp1250 iso8859-2"),
    ("ru", "cp1251 koi8-r cp866"),
    ("bg", "cp1251"),
    ("uk", "cp1251 koi8-u"),
    ("el", "cp1253"),
    ("tr", "cp1254"),
    ("he", "cp1255"),
    ("ar", "cp1256"),
    ("lt", "cp1257"),
    ("th", "cp874"),
    ("ja", "cp932 euc_jp"),
    ("zh_Hans", "gbk"),
    ("zh_Hant", "cp950"),
    ("ko", "cp949"),
];
/// Rarer pairs, which are scored on whole files only.
pub const RARE: [(&str, &str); 16] = [
    ("fr de fi nl ca", "iso8859-15 cp437"),
    ("pt", "cp860"),
    ("da nb", "cp865"),
    ("is", "iso8859-10"),
    ("cy ga", "iso8859-14"),
    ("eo tr", "iso8859-3"),
    ("cs pl hu sl", "cp852"),
    ("ro", "iso8859-16"),
    ("lt lv et", "iso8859-13 iso8859-4 cp775"),
    ("ru bg", "iso8859-5 x-mac-cyrillic cp855"),
    ("sr be mk", "cp1251 iso8859-5"),
    ("el", "iso8859-7 cp737"),
    ("he", "iso8859-8 cp862"),
    ("ar", "iso8859-6"),
    ("ja", "iso2022_jp"),
    ("fr ru zh_Hans hi", "utf-16-le utf-16-be utf-32-le"),
];
