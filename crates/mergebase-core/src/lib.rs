//! Merge bases and ancestry queries over any commit graph.
