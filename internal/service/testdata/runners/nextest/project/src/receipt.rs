pub(crate) fn confirm() {
    if let Err(cause) = crate::ask_bank("confirm") {
        panic!("order could not be placed\n\nCaused by:\n    {cause}");
    }
}
