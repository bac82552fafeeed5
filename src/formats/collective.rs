//! Which devices a collective connects, read from its attributes in HLO, StableHLO or TTNN.

use crate::program::{Family, NodeId, Program};

/// Groups over more devices or axes than these are left undecoded.
const MOST_DEVICES: u32 = 1 << 24;
const MOST_AXES: usize = 32;
/// The same for a mesh with an order of its own, whose groups have to be listed.
const MOST_REORDERED: u32 = 1 << 16;

/// What a collective does across devices.
#[derive(Debug, PartialEq)]
pub struct Collective {
    /// Its attributes as labels and plain values.
    pub fields: Vec<(String, String)>,
    /// The sizes of the mesh's axes; empty if the file doesn't give them.
    pub mesh: Vec<u32>,
    /// The names of the axes along which it works; empty if the file doesn't give them.
    pub axes: Vec<String>,
    pub pattern: Pattern,
    /// False for a shard op whose tensor arrives already split.
    pub moves_data: bool,
}

/// How the devices take part.
#[derive(Debug, PartialEq)]
pub enum Pattern {
    /// The devices of each group exchange data.
    Groups(Groups),
    /// The devices of each group hold the same piece of a tensor.
    Shards(Groups),
    /// Sources and their targets.
    Pairs(Vec<(u32, u32)>),
    /// The file doesn't say.
    Unknown,
}

/// A partition of the devices.
#[derive(Debug, PartialEq)]
pub enum Groups {
    Listed(Vec<Vec<u32>>),
    /// The devices laid out as `shape`, transposed by `order`, and cut into runs of `size`.
    Regular {
        shape: Vec<u32>,
        order: Vec<u32>,
        size: u32,
    },
}

impl Groups {
    fn regular(shape: Vec<u32>, order: Vec<u32>, size: u32) -> Option<Self> {
        let devices = product(&shape).filter(|&devices| (1..=MOST_DEVICES).contains(&devices))?;
        let is_permutation = shape.len() <= MOST_AXES
            && order.len() == shape.len()
            && (0..shape.len() as u32).all(|axis| order.contains(&axis));
        (is_permutation && devices.checked_rem(size) == Some(0)).then_some(Self::Regular {
            shape,
            order,
            size,
        })
    }

    /// The groups of devices that differ only along some axes of a mesh.
    fn along(mesh: &[u32], axes: &[u32]) -> Option<Self> {
        let others = (0..mesh.len().min(MOST_AXES) as u32).filter(|axis| !axes.contains(axis));
        let sizes: Option<Vec<_>> = axes.iter().map(|&axis| mesh.get(axis as usize).copied()).collect();
        Self::regular(mesh.to_vec(), others.chain(axes.iter().copied()).collect(), product(&sizes?)?)
    }

    /// One more than the highest device.
    pub fn devices(&self) -> u32 {
        match self {
            Self::Listed(groups) => groups.iter().flatten().max().map_or(0, |last| last.saturating_add(1)),
            Self::Regular { shape, .. } => shape.iter().product(),
        }
    }

    /// The number of groups, and the size of the largest.
    pub fn count_and_size(&self) -> (usize, usize) {
        match self {
            Self::Listed(groups) => (groups.len(), groups.iter().map(Vec::len).max().unwrap_or_default()),
            Self::Regular { size, .. } => ((self.devices() / size) as usize, *size as usize),
        }
    }

    /// The index of the group that holds a device.
    pub fn group_of(&self, device: u32) -> Option<u32> {
        match self {
            Self::Listed(groups) => {
                groups.iter().position(|group| group.contains(&device)).map(|index| index as u32)
            }
            Self::Regular { shape, order, size } => {
                let position = order.iter().map(|&axis| axis as usize).fold(0, |position, axis| {
                    let stride: u32 = shape[axis + 1..].iter().product();
                    position * shape[axis] + device / stride % shape[axis]
                });
                (device < self.devices()).then_some(position / size)
            }
        }
    }
}

impl Collective {
    /// The collective that an instruction is or starts. The later halves of an asynchronous one give `None`.
    pub fn of(program: &Program, node: NodeId) -> Option<Self> {
        let opcode = program.opcode(node);
        let is_own = program.family(node) == Family::Collective && program.fusion_body(node).is_none();
        if !is_own || opcode.ends_with("-done") || opcode.ends_with("-update") {
            return None;
        }
        let attribute = |key| program.attribute(node, key).map(plain);
        let fields =
            program.attributes(node).iter().map(|it| (&program.strings[it.key], &program.strings[it.value]));
        let fields = fields.filter(|&(key, _)| key != "backend_config");
        let mut mesh = program.annotations.mesh.clone();
        let mut axes = Vec::new();
        let pattern = if let Some(pairs) = attribute("source_target_pairs") {
            Some(Pattern::Pairs(
                numbers(pairs).as_chunks().0.iter().map(|&[source, target]| (source, target)).collect(),
            ))
        } else if let Some(groups) = attribute("replica_groups") {
            replica_groups(groups, &mut mesh, &mut axes).map(Pattern::Groups)
        } else if let Some(dimensions) = attribute("shard_dims") {
            let is_split: Vec<_> = dimensions.split(',').map(|dimension| !dimension.contains('-')).collect();
            let copied;
            (axes, copied) =
                (0..mesh.len() as u32).partition(|&axis| is_split.get(axis as usize) == Some(&true));
            Groups::along(&sizes(&mesh), &copied).map(Pattern::Shards)
        } else {
            axes = attribute("cluster_axis").map(numbers).unwrap_or_default();
            if axes.is_empty() { None } else { Groups::along(&sizes(&mesh), &axes).map(Pattern::Groups) }
        };
        let name =
            |&axis: &u32| mesh.get(axis as usize).map_or_else(|| axis.to_string(), |axis| axis.0.clone());
        Some(Self {
            fields: fields.map(|(key, value)| (key.replace('_', " "), plain(value).to_owned())).collect(),
            axes: axes.iter().map(name).collect(),
            mesh: sizes(&mesh),
            pattern: pattern.unwrap_or(Pattern::Unknown),
            moves_data: attribute("shard_type") != Some("identity"),
        })
    }
}

/// Reads `{{0,1},{2,3}}`, `[[0, 1], [2, 3]]`, `[2,4]<=[4,2]T(1,0)` or `mesh['x'=2,'y'=4] {'y'}`.
fn replica_groups(text: &str, mesh: &mut Vec<(String, u32)>, axes: &mut Vec<u32>) -> Option<Groups> {
    if let Some((declared, used)) = text.strip_prefix("mesh[").and_then(|rest| rest.split_once(']')) {
        *mesh = named_axes(declared);
        let (order, used) = used.split_once('{')?;
        let used = used.trim_end_matches('}').split(',').map(|name| name.trim_matches([' ', '\'', '"']));
        let position = |name| mesh.iter().position(|axis| axis.0 == name).map(|axis| axis as u32);
        *axes =
            used.filter(|name| !name.is_empty()).take(MOST_AXES + 1).map(position).collect::<Option<_>>()?;
        let groups = Groups::along(&sizes(mesh), axes)?;
        return if order.trim().is_empty() { Some(groups) } else { reordered(&groups, order) };
    }
    if let Some((result, source)) = text.split_once("<=") {
        return iota(source, *numbers(result).last()?);
    }
    let groups: Vec<_> = text.split(['}', ']']).map(numbers).filter(|group| !group.is_empty()).collect();
    (!groups.is_empty()).then_some(Groups::Listed(groups))
}

/// Reads `[4,2]T(1,0)`.
fn iota(text: &str, size: u32) -> Option<Groups> {
    let (shape, order) = text.split_once('T').map_or((text, None), |(shape, order)| (shape, Some(order)));
    let shape = numbers(shape);
    let order = order.map_or_else(|| (0..shape.len() as u32).collect(), numbers);
    Groups::regular(shape, order, size)
}

/// Groups of places in a mesh as groups of devices, given `device_ids=(3,2,1,0)` or `device_ids=([2,2]T(1,0))`.
fn reordered(places: &Groups, order: &str) -> Option<Groups> {
    let count = Some(places.devices()).filter(|&count| count <= MOST_REORDERED)?;
    let mut groups = vec![Vec::new(); places.count_and_size().0];
    let mut add = |place, device| groups.get_mut(places.group_of(place)? as usize).map(|it| it.push(device));
    if order.contains('[') {
        let singles = iota(order, 1)?;
        (0..count).try_for_each(|device| add(singles.group_of(device)?, device))?;
    } else {
        (0..).zip(numbers(order)).try_for_each(|(place, device)| add(place, device))?;
    }
    Some(Groups::Listed(groups))
}

/// Reads `'x'=2,'y'=4`, with either kind of quote.
pub(super) fn named_axes(text: &str) -> Vec<(String, u32)> {
    let axis = |axis: &str| {
        let (name, size) = axis.split_once('=')?;
        Some((name.trim_matches([' ', '\'', '"']).to_owned(), size.trim().parse().ok()?))
    };
    text.split(',').map_while(axis).take(MOST_AXES + 1).collect()
}

/// Axes that have only their positions as names.
pub(super) fn numbered_axes(sizes: Vec<u32>) -> Vec<(String, u32)> {
    sizes.into_iter().take(MOST_AXES + 1).enumerate().map(|(axis, size)| (axis.to_string(), size)).collect()
}

/// An attribute's value without MLIR's wrapping: `1` for `1 : ui32`, `sum` for `#ttcore.reduce_type<sum>`.
fn plain(value: &str) -> &str {
    if value.starts_with(['{', '[', '"']) || value.contains("<=") {
        return value;
    }
    let value = value.rsplit_once(" : ").map_or(value, |(value, _)| value);
    let inside = value.split_once('<').and_then(|(_, rest)| rest.strip_suffix('>')).unwrap_or(value);
    inside.strip_prefix("i64: ").unwrap_or(inside)
}

/// The whole numbers in a text. Negative ones, which pad StableHLO's groups, are left out.
pub(crate) fn numbers(text: &str) -> Vec<u32> {
    text.split(|letter: char| !letter.is_ascii_digit() && letter != '-')
        .filter_map(|word| word.parse().ok())
        .collect()
}

fn sizes(mesh: &[(String, u32)]) -> Vec<u32> {
    mesh.iter().map(|axis| axis.1).collect()
}

fn product(sizes: &[u32]) -> Option<u32> {
    sizes.iter().try_fold(1, |product: u32, &size| product.checked_mul(size))
}
