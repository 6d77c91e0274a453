//! Unicode's normal forms. Their tables would be two fifths of a download of WebAssembly, so with the
//! feature `js` they are those of the JavaScript host. Unicode never changes the forms of a character.

pub(super) use source::{nfd, nfkc};

#[cfg(not(all(feature = "js", target_arch = "wasm32")))]
mod source {
    use unicode_normalization::UnicodeNormalization;

    pub(crate) fn nfd(text: &str) -> impl Iterator<Item = char> {
        text.nfd()
    }

    pub(crate) fn nfkc(text: &str) -> impl Iterator<Item = char> {
        text.nfkc()
    }
}

#[cfg(all(feature = "js", target_arch = "wasm32"))]
mod source {
    use wasm_bindgen::prelude::wasm_bindgen;

    #[wasm_bindgen]
    extern "C" {
        #[wasm_bindgen(js_namespace = ["String", "prototype", "normalize"], js_name = call)]
        fn normalize(text: &str, form: &str) -> String;
    }

    pub(crate) fn nfd(text: &str) -> impl Iterator<Item = char> {
        Vec::from_iter(normalize(text, "NFD").chars()).into_iter()
    }

    pub(crate) fn nfkc(text: &str) -> impl Iterator<Item = char> {
        Vec::from_iter(normalize(text, "NFKC").chars()).into_iter()
    }
}
