//! Reads maps, layers, objects and templates.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use glam::{BVec2, UVec2, Vec2, Vec4};
use rustc_hash::FxHashMap;

use super::grid::Grid;
use super::model::{Content, Form, Layer, Map, Object, Style, Tileset, Tilesets, flag};
use super::node::{Node, Syntax, finite, with_root};
use super::{cells, tileset};
use crate::files::FileError;
use crate::files::level::build::{Build, Cost};
use crate::files::level::marks::{Key, Marks, says_light};
use crate::files::source::beside;
use crate::scene::limits;

/// Reads one map, and each file that it refers to once.
pub(super) struct Loader<'b, 'a, 'source> {
    pub build: &'b mut Build<'a, 'source>,
    pub tilesets: FxHashMap<PathBuf, Rc<Tileset>>,
    templates: FxHashMap<PathBuf, Object>,
    /// The files that are being read, each because of the one before.
    open: Vec<PathBuf>,
}

pub(super) fn map(build: &mut Build, text: &str) -> Result<Map, FileError> {
    with_root(build.path, text, "map", |root| {
        let mut loader =
            Loader { build, tilesets: FxHashMap::default(), templates: FxHashMap::default(), open: Vec::new() };
        let size = UVec2::new(root.count("width")?.unwrap_or(0), root.count("height")?.unwrap_or(0));
        let grid = Grid::read(root, size.y)?;
        let is_finite = root.flag("infinite")? != Some(true) && size.min_element() > 0;
        let (area, background) = (is_finite.then(|| grid.area(size)), root.color("backgroundcolor")?);
        let mut map = Map { grid, area, background, tilesets: loader.tilesets_of(root)?, layers: Vec::new() };
        let plain = Style { offset: Vec2::ZERO, color: Vec4::ONE, visible: true, solid: None, holds_lights: false };
        loader.layers(root, plain, 0, &mut map)?;
        Ok(map)
    })
}

impl Loader<'_, '_, '_> {
    /// Reads the file that the attribute `name` of `from` led to.
    pub(super) fn follow<T>(
        &mut self,
        (from, name): (&Node, &str),
        (path, kind): (&Path, &str),
        read: impl FnOnce(&mut Self, &Node) -> Result<T, FileError>,
    ) -> Result<T, FileError> {
        if self.open.iter().any(|open| open == path) || self.open.len() >= limits::LEVEL_NESTING {
            return Err(from.error_in(name, format!("leads in a circle: {} refers to itself", path.display())));
        }
        let text = self.build.text(path).map_err(|error| from.error_in(name, format!("cannot be read: {error}")))?;
        self.open.push(path.to_owned());
        let result = with_root(path, &text, kind, |root| read(self, root));
        self.open.pop();
        result
    }

    fn layers(&mut self, group: &Node, outer: Style, depth: usize, map: &mut Map) -> Result<(), FileError> {
        if depth > limits::LEVEL_NESTING {
            return Err(group.error(format!("groups are nested more than {} deep", limits::LEVEL_NESTING)));
        }
        for node in group.children(&["layer", "objectgroup", "imagelayer", "group"], "layers")? {
            let node = node?;
            self.build.spend(Cost::Pieces, 1)?;
            let marks = marks(&node, &["class"])?;
            let mut style = self.style(&node, &marks, outer)?;
            let content = match &*node.kind().unwrap_or_default() {
                "layer" | "tilelayer" => {
                    let mut cells = cells::read(self.build, &node)?;
                    map.grid.sort(&mut cells);
                    Content::Tiles(cells)
                }
                "objectgroup" => {
                    let mut objects = self.objects(&node, &map.tilesets)?;
                    if node.one_of("draworder", &[("topdown", true), ("index", false)])?.unwrap_or(true) {
                        let height = |object: &Object| map.grid.world_from_object.transform_point2(object.position).y;
                        objects.sort_by(|a, b| height(a).total_cmp(&height(b)));
                    }
                    Content::Objects(objects)
                }
                "imagelayer" => {
                    let Some(source) = tileset::image(&node)? else { continue };
                    // Before layers had offsets, `x` and `y` placed the image.
                    if node.text("offsetx").is_none() {
                        style.offset += node.pair(["x", "y"], Vec2::ZERO)?;
                    }
                    let repeats = BVec2::new(node.flag("repeatx")? == Some(true), node.flag("repeaty")? == Some(true));
                    map.layers.push(Layer { name: marks.name, style, content: Content::Image { source, repeats } });
                    continue;
                }
                "group" => {
                    self.build.choice.offer(&marks.name);
                    self.layers(&node, style, depth + 1, map)?;
                    continue;
                }
                other => return Err(node.error_in("type", format!("is {other:?}, which is no kind of layer"))),
            };
            self.build.choice.offer(&marks.name);
            map.layers.push(Layer { name: marks.name, style, content });
        }
        Ok(())
    }

    fn style(&mut self, node: &Node, marks: &Marks, outer: Style) -> Result<Style, FileError> {
        let mut opacity = Vec4::ONE.with_w(node.number("opacity")?.unwrap_or(1.0).clamp(0.0, 1.0));
        if let Some(mode) = node.filled("mode").filter(|mode| mode != "normal") {
            self.build.notes.insert(format!("layer {:?} is not drawn, since its blend mode is {mode:?}", marks.name));
            // Drawn plainly, it could hide the map.
            opacity.w = 0.0;
        }
        let named_lights = || says_light(&marks.name) || says_light(&marks.class) || outer.holds_lights;
        Ok(Style {
            offset: outer.offset + node.pair(["offsetx", "offsety"], Vec2::ZERO)?,
            color: outer.color * node.color("tintcolor")?.unwrap_or(Vec4::ONE) * opacity,
            visible: outer.visible && node.flag("visible")? != Some(false),
            solid: self.build.choice.verdict(marks, outer.solid),
            holds_lights: marks.flag(Key::Light).unwrap_or_else(named_lights),
        })
    }

    pub(super) fn objects(&mut self, group: &Node, tilesets: &Tilesets) -> Result<Vec<Object>, FileError> {
        group.children(&["object"], "objects")?.map(|node| self.object(&node?, tilesets)).collect()
    }

    fn object(&mut self, node: &Node, tilesets: &Tilesets) -> Result<Object, FileError> {
        self.build.spend(Cost::Pieces, 1)?;
        let base = self.template(node)?;
        let mut marks = marks(node, &["type", "class"])?;
        marks.inherit(&base.marks);
        let form = match node.count("gid")?.filter(|gid| gid & !flag::ALL != 0) {
            Some(gid) => Form::Tile(tilesets.find(gid).map_err(|cause| node.error(cause))?),
            None => form(node)?.unwrap_or(base.form),
        };
        Ok(Object {
            id: node.count("id")?.unwrap_or(0),
            marks,
            position: node.pair(["x", "y"], Vec2::ZERO)?,
            size: node.pair(["width", "height"], base.size)?,
            rotation: node.number("rotation")?.unwrap_or(base.rotation),
            opacity: node.number("opacity")?.unwrap_or(base.opacity).clamp(0.0, 1.0),
            visible: node.flag("visible")?.unwrap_or(base.visible),
            form,
        })
    }

    /// What an object is wherever it says nothing itself.
    fn template(&mut self, object: &Node) -> Result<Object, FileError> {
        let Some(reference) = object.filled("template") else {
            let (marks, position, size) = Default::default();
            return Ok(Object {
                id: 0,
                marks,
                position,
                size,
                rotation: 0.0,
                opacity: 1.0,
                visible: true,
                form: Form::Rect,
            });
        };
        let path = beside(object.path, &reference);
        if let Some(template) = self.templates.get(&path) {
            return Ok(template.clone());
        }
        let template = self.follow((object, "template"), (&path, "template"), |loader, root| {
            let tileset = root.child("tileset")?.map(|node| loader.tileset(&node)).transpose()?;
            let object = root.child("object")?.ok_or_else(|| root.error("the template holds no object"))?;
            loader.object(&object, &Tilesets(tileset.into_iter().collect()))
        })?;
        self.templates.insert(path, template.clone());
        Ok(template)
    }
}

fn form(object: &Node) -> Result<Option<Form>, FileError> {
    let marked = [("ellipse", Form::Ellipse), ("capsule", Form::Capsule), ("point", Form::Point)];
    Ok(if let Some(points) = points(object, "polygon")? {
        Some(Form::Polygon(points))
    } else if let Some(points) = points(object, "polyline")? {
        Some(Form::Polyline(points))
    } else if object.child("text")?.is_some() {
        Some(Form::Text)
    } else {
        marked.into_iter().find(|(name, _)| object.is_marked(name)).map(|(_, form)| form)
    })
}

fn points(object: &Node, name: &str) -> Result<Option<Rc<[Vec2]>>, FileError> {
    let points: Option<Rc<[Vec2]>> = match object.syntax {
        Syntax::Json(_) if object.raw(name).is_none() => None,
        Syntax::Json(_) => {
            let point = |node: Result<Node, FileError>| node?.pair(["x", "y"], Vec2::ZERO);
            Some(object.children(&[], name)?.map(point).collect::<Result<_, _>>()?)
        }
        Syntax::Xml(_) => {
            let point = |text: &str| text.split_once(',').and_then(|(x, y)| Some(Vec2::new(finite(x)?, finite(y)?)));
            let parse = |text: &str| text.split_whitespace().map(point).collect();
            let element = object.child(name)?;
            element
                .map(|node| node.parsed("points", "pairs such as 0,8", parse))
                .transpose()?
                .map(Option::unwrap_or_default)
        }
    };
    match points {
        Some(points) if points.len() > limits::POINTS => {
            Err(object.error(format!("the {name} has more than {} points", limits::POINTS)))
        }
        points => Ok(points),
    }
}

/// The name, the properties and the class, which Tiled has kept under different names.
pub(super) fn marks(node: &Node, class_names: &[&str]) -> Result<Marks, FileError> {
    let class = class_names.iter().find_map(|name| node.filled(name)).unwrap_or_default();
    let mut marks = Marks::new(&node.text("name").unwrap_or_default(), &class);
    properties(node, "properties", true, &mut marks)?;
    Ok(marks)
}

/// Reads the properties that JSON keeps in `field`. The members of a class-valued property that
/// is a light count as the owner's.
pub(super) fn properties(owner: &Node, field: &str, outermost: bool, marks: &mut Marks) -> Result<(), FileError> {
    if let Some(keyed) = owner.keyed(field)? {
        keyed.fields().for_each(|name| marks.set(name, &keyed.text(name).unwrap_or_default()));
        return Ok(());
    }
    let wrapper = if let Syntax::Xml(_) = owner.syntax { owner.child("properties")? } else { None };
    for property in wrapper.as_ref().unwrap_or(owner).children(&["property"], field)? {
        let property = property?;
        let name = property.text("name").unwrap_or_default();
        if property.text("type").as_deref() != Some("class") {
            marks.set(&name, &property.text("value").unwrap_or_default());
        } else if outermost && (says_light(&name) || says_light(&property.text("propertytype").unwrap_or_default())) {
            marks.set("light", "true");
            properties(&property, "value", false, marks)?;
        }
    }
    Ok(())
}
