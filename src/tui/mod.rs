pub struct Subject;
impl Subject {
    pub fn sample() -> Self {
        Self
    }
    pub fn new(_: String, _: Option<std::path::PathBuf>, _: crate::source::Input) -> std::io::Result<Self> {
        Ok(Self)
    }
}
pub fn inspect(
    _: Subject,
    _: crate::diagnose::Settings,
    _: Option<crate::scan::Target>,
    _: bool,
) -> std::io::Result<()> {
    Ok(())
}
pub fn learn(_: Option<usize>, _: bool) -> std::io::Result<()> {
    Ok(())
}
pub fn lesson_titles() -> Vec<String> {
    vec![]
}
