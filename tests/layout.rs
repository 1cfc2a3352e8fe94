//! Checks that no two files in different folders of a crate import each other.
//!
//! A file imports another if one of its `use` declarations or qualified paths names an item that the other defines.
//! Re-exports are followed to the definition. `mod x;` and `pub use` lines are not imports themselves. Method calls
//! need no import, so the check does not see them. Cargo already forbids cycles between crates.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use proc_macro2::{TokenStream, TokenTree};
use syn::visit::{self, Visit};

/// The segments of a path such as `crate::a::B`.
type ItemPath = Vec<String>;

/// An index into [`Crate::modules`].
type ModuleId = usize;

#[derive(Default)]
struct Module {
    file: PathBuf,
    parent: Option<ModuleId>,
    children: Vec<(String, ModuleId)>,
    /// The names of the items that the module defines, apart from its child modules.
    items: BTreeSet<String>,
    /// The names that `use` declarations bring into scope, each with the path that it stands for.
    aliases: Vec<(String, ItemPath)>,
    /// The modules named by `use path::*`.
    globs: Vec<ItemPath>,
    /// The paths that count as imports.
    imports: Vec<ItemPath>,
}

impl Module {
    fn add_use(&mut self, mut path: ItemPath, tree: &syn::UseTree, is_import: bool) {
        let (ident, rename) = match tree {
            syn::UseTree::Path(tree) => {
                path.push(tree.ident.to_string());
                return self.add_use(path, &tree.tree, is_import);
            }
            syn::UseTree::Group(group) => {
                return group.items.iter().for_each(|tree| self.add_use(path.clone(), tree, is_import));
            }
            syn::UseTree::Glob(_) => {
                if is_import {
                    self.imports.push([path.as_slice(), &["*".to_owned()]].concat());
                }
                return self.globs.push(path);
            }
            syn::UseTree::Name(tree) => (&tree.ident, None),
            syn::UseTree::Rename(tree) => (&tree.ident, Some(tree.rename.to_string())),
        };
        if ident != "self" {
            path.push(ident.to_string());
        }
        if is_import {
            self.imports.push(path.clone());
        }
        self.aliases.extend(rename.or_else(|| path.last().cloned()).map(|name| (name, path)));
    }

    /// Finds the qualified paths in the arguments of a macro, which `syn` leaves as tokens.
    fn add_paths_in(&mut self, tokens: TokenStream) {
        let mut path = ItemPath::new();
        let mut colons = 0;
        for token in tokens {
            match token {
                TokenTree::Punct(punct) if punct.as_char() == ':' => {
                    colons += 1;
                    continue;
                }
                TokenTree::Ident(ident) if colons == 2 => path.push(ident.to_string()),
                TokenTree::Ident(ident) => self.add_path(std::mem::replace(&mut path, vec![ident.to_string()])),
                TokenTree::Group(group) => {
                    self.add_path(std::mem::take(&mut path));
                    self.add_paths_in(group.stream());
                }
                _ => self.add_path(std::mem::take(&mut path)),
            }
            colons = 0;
        }
        self.add_path(path);
    }

    fn add_path(&mut self, path: ItemPath) {
        // A single name is local, or was counted with its `use` declaration.
        if path.len() > 1 {
            self.imports.push(path);
        }
    }
}

impl Visit<'_> for Module {
    fn visit_item_use(&mut self, item: &syn::ItemUse) {
        self.add_use(Vec::new(), &item.tree, matches!(item.vis, syn::Visibility::Inherited));
    }

    fn visit_path(&mut self, path: &syn::Path) {
        self.add_path(path.segments.iter().map(|segment| segment.ident.to_string()).collect());
        visit::visit_path(self, path);
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        self.visit_path(&call.path);
        self.add_paths_in(call.tokens.clone());
    }

    // The path in `pub(in crate::a)` imports nothing.
    fn visit_visibility(&mut self, _: &syn::Visibility) {}
}

fn defined_name(item: &syn::Item) -> Option<&syn::Ident> {
    match item {
        syn::Item::Const(item) => Some(&item.ident),
        syn::Item::Enum(item) => Some(&item.ident),
        syn::Item::Fn(item) => Some(&item.sig.ident),
        syn::Item::Macro(item) => item.ident.as_ref(),
        syn::Item::Static(item) => Some(&item.ident),
        syn::Item::Struct(item) => Some(&item.ident),
        syn::Item::Trait(item) => Some(&item.ident),
        syn::Item::Type(item) => Some(&item.ident),
        _ => None,
    }
}

fn parse(file: &Path) -> Vec<syn::Item> {
    let text = fs::read_to_string(file).unwrap_or_else(|error| panic!("{}: {error}", file.display()));
    syn::parse_file(&text).unwrap_or_else(|error| panic!("{}: {error}", file.display())).items
}

#[derive(Clone, Copy)]
enum Definition {
    Module(ModuleId),
    ItemIn(ModuleId),
}

/// The module tree of one crate. The root is module 0.
struct Crate {
    modules: Vec<Module>,
}

impl Crate {
    fn read(root: &Path) -> Self {
        let mut this = Self { modules: Vec::new() };
        this.add_module(None, root, root.parent().unwrap(), &parse(root));
        this
    }

    /// Adds a module and its descendants, whose files are looked for in `folder`.
    fn add_module(&mut self, parent: Option<ModuleId>, file: &Path, folder: &Path, items: &[syn::Item]) -> ModuleId {
        let id = self.modules.len();
        self.modules.push(Module { file: file.to_owned(), parent, ..Module::default() });
        for item in items {
            let syn::Item::Mod(child) = item else {
                self.modules[id].items.extend(defined_name(item).map(ToString::to_string));
                self.modules[id].visit_item(item);
                continue;
            };
            // A file that is included by its path belongs to another crate, and is checked there.
            if child.attrs.iter().any(|attr| attr.path().is_ident("path")) {
                continue;
            }
            let name = syn::ext::IdentExt::unraw(&child.ident).to_string();
            let folder = folder.join(name);
            let child_id = match &child.content {
                Some((_, items)) => self.add_module(Some(id), file, &folder, items),
                None => {
                    let beside = folder.with_extension("rs");
                    let file = if beside.exists() { beside } else { folder.join("mod.rs") };
                    self.add_module(Some(id), &file, &folder, &parse(&file))
                }
            };
            self.modules[id].children.push((child.ident.to_string(), child_id));
        }
        id
    }

    /// Resolves `path` as written in module `from`. Returns `None` for a path into another crate.
    ///
    /// `pending` holds the look-ups in progress, because globs can form cycles.
    fn resolve(&self, from: ModuleId, path: &[String], pending: &mut Vec<(ModuleId, String)>) -> Option<Definition> {
        let mut at = from;
        for (position, name) in path.iter().enumerate() {
            let found = match name.as_str() {
                "crate" => Definition::Module(0),
                "self" => Definition::Module(at),
                "super" => Definition::Module(self.modules[at].parent?),
                _ => match self.look_up(at, name, position + 1 == path.len(), pending) {
                    Some(found) => found,
                    None if position == 0 => return None,
                    // The name is a glob, or an item that a macro defines in this module.
                    None if self.modules[at].aliases.iter().all(|(alias, _)| alias != name) => Definition::ItemIn(at),
                    None => return None,
                },
            };
            match found {
                Definition::Module(module) => at = module,
                Definition::ItemIn(_) => return Some(found),
            }
        }
        Some(Definition::Module(at))
    }

    fn look_up(
        &self,
        at: ModuleId,
        name: &str,
        is_last: bool,
        pending: &mut Vec<(ModuleId, String)>,
    ) -> Option<Definition> {
        let module = &self.modules[at];
        let child = module.children.iter().find(|(child, _)| child == name).map(|&(_, id)| Definition::Module(id));
        // A function can have the name of a module. Only the last segment of a path can mean the function.
        if child.is_some() && !is_last {
            return child;
        }
        if module.items.contains(name) {
            return Some(Definition::ItemIn(at));
        }
        let key = (at, name.to_owned());
        if pending.contains(&key) {
            return child;
        }
        pending.push(key);
        let mut aliases = module.aliases.iter().filter(|(alias, _)| alias == name);
        let found = aliases.find_map(|(_, path)| self.resolve(at, path, pending)).or(child).or_else(|| {
            module.globs.iter().find_map(|path| match self.resolve(at, path, pending)? {
                Definition::Module(source) => self.look_up(source, name, is_last, pending),
                Definition::ItemIn(_) => None,
            })
        });
        pending.pop();
        found
    }

    /// Describes each pair of files in different folders that import each other, with paths relative to `base`.
    fn mutual_imports(&self, base: &Path) -> Vec<String> {
        let relative = |module: &Module| module.file.strip_prefix(base).unwrap().to_owned();
        let mut edges = BTreeMap::new();
        for (id, module) in self.modules.iter().enumerate() {
            for path in &module.imports {
                if let Some(Definition::ItemIn(target)) = self.resolve(id, path, &mut Vec::new()) {
                    edges.entry((relative(module), relative(&self.modules[target]))).or_insert(path.join("::"));
                }
            }
        }
        let across_folders = edges.iter().filter(|((a, b), _)| a < b && a.parent() != b.parent());
        across_folders
            .filter_map(|((a, b), forward)| {
                let backward = edges.get(&(b.clone(), a.clone()))?;
                Some(format!("{} (uses {forward}) and {} (uses {backward})", a.display(), b.display()))
            })
            .collect()
    }
}

#[test]
fn no_two_files_in_different_folders_import_each_other() {
    let output = Command::new(env!("CARGO"))
        .args(["metadata", "--format-version=1", "--no-deps", "--offline"])
        .current_dir(env!("CARGO_MANIFEST_DIR"))
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let metadata: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
    let base = Path::new(metadata["workspace_root"].as_str().unwrap());
    let packages = metadata["packages"].as_array().unwrap();
    assert!(packages.len() > 1, "the members of the workspace were not found");

    let pairs: BTreeSet<String> = packages
        .iter()
        .flat_map(|package| package["targets"].as_array().unwrap())
        .flat_map(|target| Crate::read(Path::new(target["src_path"].as_str().unwrap())).mutual_imports(base))
        .collect();
    assert!(pairs.is_empty(), "these files import each other:\n{}", Vec::from_iter(pairs).join("\n"));
}

/// Checks a crate in which `group/member.rs` imports `table.rs` through a re-export, and `table.rs` holds `table`.
fn mutual_imports_with(table: &str) -> Vec<String> {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir(folder.path().join("group")).unwrap();
    for (name, text) in [
        ("lib.rs", "mod group; mod table; pub use table::Table;"),
        ("table.rs", &format!("pub struct Table; {table}")),
        ("group/mod.rs", "mod member; mod sibling; pub use member::*;"),
        ("group/member.rs", "use crate::Table; use super::sibling::Sibling; pub fn row() {}"),
        ("group/sibling.rs", "use super::member::row; pub struct Sibling;"),
    ] {
        fs::write(folder.path().join(name), text).unwrap();
    }
    Crate::read(&folder.path().join("lib.rs")).mutual_imports(folder.path())
}

#[test]
fn a_pair_is_found_however_the_import_is_written() {
    for table in [
        "use crate::group::row;",
        "use crate::{group::{row as first}};",
        "fn all() { super::group::row() }",
        "use crate::group; fn all() { group::row() }",
        "fn all() { vec![crate::group::row()]; }",
    ] {
        let pairs = mutual_imports_with(table);
        assert!(matches!(&pairs[..], [pair] if pair.contains("member.rs") && pair.contains("table.rs")), "{table}");
    }
}

#[test]
fn re_exports_and_pairs_within_a_folder_are_allowed() {
    assert_eq!(mutual_imports_with("pub use crate::group::row;"), Vec::<String>::new());
}
