// The layout of a tree map.

/** @typedef {{x: number, y: number, width: number, height: number}} Box */

/**
 * Cuts `box` into one box for each of `sizes`, as near to square as it can: the squarified tree
 * map of Bruls, Huizing and van Wijk.
 * @param {number[]} sizes Positive, and best in falling order.
 * @param {Box} box
 * @returns {Box[]}
 */
export function squarify(sizes, { x, y, width, height }) {
  const scale = (width * height) / sizes.reduce((sum, size) => sum + size, 0);
  const areas = sizes.map((size) => size * scale);
  const boxes = [];
  for (let start = 0; start < areas.length; ) {
    const side = Math.min(width, height);
    let [end, sum, best] = [start, 0, Infinity];
    for (; end < areas.length; end++) {
      const square = ((sum + areas[end]) / side) ** 2;
      const worst = Math.max(areas[start] / square, square / areas[end]);
      if (worst > best) break;
      [sum, best] = [sum + areas[end], worst];
    }
    const [depth, isColumn] = [sum / side, width >= height];
    for (let along = 0; start < end; start++) {
      const length = areas[start] / depth;
      boxes.push(
        isColumn
          ? { x, y: y + along, width: depth, height: length }
          : { x: x + along, y, width: length, height: depth },
      );
      along += length;
    }
    if (isColumn) [x, width] = [x + depth, width - depth];
    else [y, height] = [y + depth, height - depth];
  }
  return boxes;
}
