//! Line origins (blame) over any history, for one file or many.
