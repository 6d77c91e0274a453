//! `cargo xtask api`: a listing of each crate's public API, so that no change to it goes unseen.
//!
//! It is read from the source, so it is the same under any toolchain. The workspace's
//! `unreachable_pub` lint makes that sound: whatever says `pub` is exported. Each item is listed
//! under the nearest public module above it, so moving it between private files changes nothing.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use quote::ToTokens;
use syn::{
    Attribute, Fields, ImplItem, Item, ItemImpl, TraitItem, UseTree, Visibility, parse_quote,
};

use crate::tools::{CRATES, update_generated, workspace};

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// Write nothing, and fail if the API has changed
    #[arg(long)]
    check: bool,
}

pub(crate) fn run(args: &Args) -> Result<()> {
    let mut fresh = true;
    for name in CRATES {
        let source = workspace().join("crates").join(name).join("src");
        let mut api = Api::default();
        api.module(parse(&source.join("lib.rs"))?, &source, &name.replace('-', "_"), true)?;
        fresh &= update_generated(&format!("xtask/api/{name}.txt"), &api.listing(), args.check)?;
    }
    ensure!(fresh, "the public API has changed; if that is meant, run `cargo xtask api`");
    Ok(())
}

fn parse(path: &Path) -> Result<Vec<Item>> {
    let context = || path.display().to_string();
    Ok(syn::parse_file(&fs::read_to_string(path).with_context(context)?)
        .with_context(context)?
        .items)
}

#[derive(Default)]
struct Api {
    /// Declarations, by public module and name.
    items: BTreeMap<(String, String), BTreeSet<String>>,
    /// With their public modules. Which of them count shows only once all types are known.
    impls: Vec<(String, ItemImpl)>,
    /// Types and traits that are not public, by public module and name.
    private: BTreeSet<(String, String)>,
}

impl Api {
    fn module(
        &mut self,
        items: Vec<Item>,
        folder: &Path,
        path: &str,
        is_public: bool,
    ) -> Result<()> {
        for item in items {
            match item {
                Item::Mod(module) if is_for_tests(&module.attrs) => {}
                Item::Mod(module) => {
                    let name = module.ident.to_string();
                    let (file, below) = (folder.join(format!("{name}.rs")), folder.join(&name));
                    let items = match module.content {
                        Some((_, items)) => items,
                        None => parse(&if file.exists() { file } else { below.join("mod.rs") })?,
                    };
                    let is_public = is_public && is_pub(&module.vis);
                    let inner = if is_public { format!("{path}::{name}") } else { path.to_owned() };
                    if is_public {
                        let (attrs, ident) = (kept(module.attrs), module.ident);
                        self.add(path, "", parse_quote!(#(#attrs)* pub mod #ident;));
                    }
                    self.module(items, &below, &inner, is_public)?;
                }
                Item::Use(import) if is_public && is_pub(&import.vis) => {
                    let attrs = kept(import.attrs);
                    for name in exported_names(&import.tree) {
                        self.add(path, "", parse_quote!(#(#attrs)* pub use #name;));
                    }
                }
                Item::Impl(block) if !is_for_tests(&block.attrs) => {
                    self.impls.push((path.to_owned(), block));
                }
                item => self.declaration(item, path),
            }
        }
        Ok(())
    }

    /// Adds `item`, if it is public, without its bodies and private parts.
    fn declaration(&mut self, mut item: Item, path: &str) {
        let is_exported =
            matches!(&item, Item::Macro(m) if m.mac.tokens.to_string().contains("pub "));
        let (attrs, is_public, name) = match &mut item {
            Item::Const(it) => (&mut it.attrs, is_pub(&it.vis), it.ident.to_string()),
            Item::Static(it) => (&mut it.attrs, is_pub(&it.vis), it.ident.to_string()),
            Item::Type(it) => (&mut it.attrs, is_pub(&it.vis), it.ident.to_string()),
            Item::Fn(it) => {
                it.block.stmts.clear();
                (&mut it.attrs, is_pub(&it.vis), it.sig.ident.to_string())
            }
            Item::Struct(it) => {
                hide_private_fields(&mut it.fields);
                (&mut it.attrs, is_pub(&it.vis), it.ident.to_string())
            }
            Item::Enum(it) => {
                for variant in &mut it.variants {
                    variant.attrs.retain(matters);
                    variant.fields.iter_mut().for_each(|field| field.attrs.retain(matters));
                }
                (&mut it.attrs, is_pub(&it.vis), it.ident.to_string())
            }
            Item::Trait(it) => {
                it.items.iter_mut().for_each(strip_trait_item);
                (&mut it.attrs, is_pub(&it.vis), it.ident.to_string())
            }
            // A macro is not expanded: one that declares something public is listed as it stands,
            // and so is every use of a macro.
            Item::Macro(it) => {
                strip_docs(&mut it.mac);
                (&mut it.attrs, is_exported || it.ident.is_none(), "~".to_owned())
            }
            _ => return,
        };
        attrs.retain(matters);
        if is_public {
            self.add(path, &name, item);
        } else {
            self.private.insert((path.to_owned(), name));
        }
    }

    fn add(&mut self, path: &str, name: &str, item: Item) {
        let file = syn::File { shebang: None, attrs: Vec::new(), items: vec![item] };
        let text = prettyplease::unparse(&file);
        self.items.entry((path.to_owned(), name.to_owned())).or_default().insert(text);
    }

    /// Adds the impls that name no private type or trait. An inherent one is added member by member.
    fn add_impls(&mut self) {
        let public: BTreeSet<_> = self.items.keys().cloned().collect();
        for (path, mut block) in std::mem::take(&mut self.impls) {
            let members = std::mem::take(&mut block.items).into_iter();
            block.attrs.retain(matters);
            let is_private = words(&block).into_iter().any(|word| {
                let is_public = |(_, name): &(String, String)| *name == word;
                let key = (path.clone(), word.clone());
                if self.private.contains(&key) {
                    return !public.contains(&key);
                }
                self.private.iter().any(is_public) && !public.iter().any(is_public)
            });
            if is_private {
                continue;
            }
            let name =
                words(&block.self_ty).into_iter().find(|w| w.starts_with(char::is_uppercase));
            let name = name.unwrap_or_default();
            if block.trait_.is_some() {
                block.items =
                    members.filter(|member| matches!(member, ImplItem::Type(_))).collect();
                self.add(&path, &name, block.into());
                continue;
            }
            for member in members.filter_map(public_member) {
                self.add(&path, &name, ItemImpl { items: vec![member], ..block.clone() }.into());
            }
        }
    }

    fn listing(mut self) -> String {
        self.add_impls();
        let mut text = "// @generated by `cargo xtask api`.\n".to_owned();
        let mut module = "";
        for ((path, name), declarations) in &self.items {
            if std::mem::replace(&mut module, path) != path {
                let _ = writeln!(text, "\n// ---- {path}");
            }
            let (impls, others): (Vec<_>, Vec<_>) =
                declarations.iter().partition(|text| text.starts_with("impl"));
            let all: String = others.into_iter().chain(impls).map(String::as_str).collect();
            let _ = write!(text, "\n{}", if name.is_empty() { all } else { join_impls(&all) });
        }
        text
    }
}

/// Joins neighbouring blocks that have the same first line.
fn join_impls(text: &str) -> String {
    let mut lines: Vec<&str> = Vec::new();
    let mut open = "";
    for line in text.lines() {
        if line.starts_with("impl")
            && line == std::mem::replace(&mut open, line)
            && line.ends_with('{')
        {
            lines.pop();
        } else {
            lines.push(line);
        }
    }
    lines.join("\n") + "\n"
}

fn is_pub(visibility: &Visibility) -> bool {
    matches!(visibility, Visibility::Public(_))
}

fn is_for_tests(attrs: &[Attribute]) -> bool {
    attrs.iter().any(|attr| words(attr) == ["cfg", "test"] || words(attr) == ["cfg", "doctest"])
}

/// Whether an attribute is part of the interface, stored formats included.
fn matters(attr: &Attribute) -> bool {
    let names = [
        "cfg",
        "cfg_attr",
        "default",
        "deprecated",
        "derive",
        "from",
        "non_exhaustive",
        "repr",
        "serde",
    ];
    names.iter().any(|name| attr.path().is_ident(name))
}

fn kept(attrs: Vec<Attribute>) -> Vec<Attribute> {
    attrs.into_iter().filter(matters).collect()
}

fn words(tokens: &impl ToTokens) -> Vec<String> {
    let text = tokens.to_token_stream().to_string();
    let words = text.split(|c: char| !c.is_alphanumeric() && c != '_');
    words.filter(|word| !word.is_empty()).map(str::to_owned).collect()
}

fn exported_names(tree: &UseTree) -> Vec<syn::Ident> {
    match tree {
        UseTree::Path(path) => exported_names(&path.tree),
        UseTree::Name(name) => vec![name.ident.clone()],
        UseTree::Rename(name) => vec![name.rename.clone()],
        UseTree::Group(group) => group.items.iter().flat_map(exported_names).collect(),
        UseTree::Glob(_) => vec![parse_quote!(everything)],
    }
}

/// Leaves one `private: _` in place of all private fields.
fn hide_private_fields(fields: &mut Fields) {
    let list = match fields {
        Fields::Named(fields) => &mut fields.named,
        Fields::Unnamed(fields) => &mut fields.unnamed,
        Fields::Unit => return,
    };
    let (public, private): (Vec<_>, Vec<_>) =
        std::mem::take(list).into_iter().partition(|field| is_pub(&field.vis));
    list.extend(public.into_iter().map(|field| syn::Field { attrs: kept(field.attrs), ..field }));
    list.extend(private.into_iter().next().map(|field| syn::Field {
        attrs: Vec::new(),
        vis: Visibility::Inherited,
        ident: field.ident.as_ref().map(|_| parse_quote!(private)),
        ty: parse_quote!(_),
        ..field
    }));
}

fn strip_trait_item(item: &mut TraitItem) {
    match item {
        TraitItem::Fn(it) => {
            it.default.iter_mut().for_each(|body| body.stmts.clear());
            it.attrs.retain(matters);
        }
        TraitItem::Type(it) => it.attrs.retain(matters),
        TraitItem::Const(it) => it.attrs.retain(matters),
        _ => {}
    }
}

fn strip_docs(call: &mut syn::Macro) {
    let mut tokens = Vec::new();
    for token in std::mem::take(&mut call.tokens) {
        if token.to_string().starts_with("[doc") {
            // The `#` before it.
            tokens.pop();
        } else {
            tokens.push(token);
        }
    }
    call.tokens = tokens.into_iter().collect();
}

fn public_member(mut member: ImplItem) -> Option<ImplItem> {
    match &mut member {
        ImplItem::Fn(it) if is_pub(&it.vis) => {
            it.block.stmts.clear();
            it.attrs.retain(matters);
        }
        ImplItem::Const(it) if is_pub(&it.vis) => it.attrs.retain(matters),
        ImplItem::Macro(it) => strip_docs(&mut it.mac),
        _ => return None,
    }
    Some(member)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn listing(source: &str) -> String {
        let mut api = Api::default();
        api.module(syn::parse_file(source).unwrap().items, Path::new(""), "c", true).unwrap();
        api.listing()
    }

    #[test]
    fn only_a_change_to_the_interface_changes_the_listing() {
        let source = "pub use a::S; mod a { #[derive(Clone)] pub struct S { x: u8, pub y: u8 }
            struct P; impl Copy for P {} impl Copy for S {}
            impl S { pub fn f(&self) -> u8 { 1 } fn g() {} } }";
        let changes = |old, new| listing(source) != listing(&source.replace(old, new));
        for (old, new) in [("x: u8", "x: u16"), ("{ 1 }", "{ 2 }"), ("fn g", "fn h"), (" a", " b")]
        {
            assert!(!changes(old, new), "{new}");
        }
        assert!(!changes("impl Copy for P {}", ""));
        let breaks = [("y: u8", "y: u16"), ("-> u8", ""), ("Clone", "Debug"), ("fn g", "pub fn g")];
        for (old, new) in breaks.into_iter().chain([("impl Copy for S {}", "")]) {
            assert!(changes(old, new), "{old}");
        }
    }
}
