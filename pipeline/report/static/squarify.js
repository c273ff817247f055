// Lays out a treemap in rows, so that its tiles are as nearly square as they can be.

/** @param {number[]} sizes They are positive, the largest first. @param {Box} whole @returns {Box[]} */
export function squarify(sizes, whole) {
  const scale = (whole.width * whole.height) / sizes.reduce((sum, size) => sum + size, 0);
  const areas = sizes.map((size) => size * scale);
  const boxes = [];
  let { x, y, width, height } = whole;
  for (let start = 0, end = 1; start < areas.length; start = end++) {
    const [side, isUpright] = [Math.min(width, height), width >= height];
    /** The worst ratio of sides in a row. @param {number} sum @param {number} smallest */
    const worst = (sum, smallest) =>
      Math.max((side ** 2 * areas[start]) / sum ** 2, sum ** 2 / (side ** 2 * smallest));
    let sum = areas[start];
    while (end < areas.length && worst(sum + areas[end], areas[end]) <= worst(sum, areas[end - 1]))
      sum += areas[end++];
    const thickness = sum / side;
    let offset = 0;
    for (const length of areas.slice(start, end).map((area) => area / thickness)) {
      boxes.push(
        isUpright
          ? { x, y: y + offset, width: thickness, height: length }
          : { x: x + offset, y, width: length, height: thickness },
      );
      offset += length;
    }
    if (isUpright) [x, width] = [x + thickness, width - thickness];
    else [y, height] = [y + thickness, height - thickness];
  }
  return boxes;
}
