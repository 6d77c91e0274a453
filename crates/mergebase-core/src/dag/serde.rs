//! A [`Dag`] as a map from each commit to its parents.

use std::fmt;
use std::marker::PhantomData;

use serde::de::{self, Deserialize, Deserializer, MapAccess, Visitor};
use serde::{Serialize, Serializer};

use super::Dag;

impl<K: Serialize> Serialize for Dag<K> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let parents = |node| self.parent_keys(node).collect::<Vec<_>>();
        serializer.collect_map(self.nodes.iter().map(|(key, &node)| (key, parents(node))))
    }
}

impl<'de, K: Deserialize<'de> + Ord + Clone + fmt::Debug> Deserialize<'de> for Dag<K> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(ParentMap(PhantomData))
    }
}

struct ParentMap<K>(PhantomData<K>);

impl<'de, K: Deserialize<'de> + Ord + Clone + fmt::Debug> Visitor<'de> for ParentMap<K> {
    type Value = Dag<K>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a map from each commit to the list of its parents")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Dag<K>, A::Error> {
        let mut failure = None;
        let dag = Dag::from_parents(std::iter::from_fn(|| {
            map.next_entry::<K, Vec<K>>().map_err(|error| failure = Some(error)).ok()?
        }));
        failure.map_or_else(|| dag.map_err(de::Error::custom), Err)
    }
}
