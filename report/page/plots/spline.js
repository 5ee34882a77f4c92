// Interpolates scattered values in a plane by a thin-plate spline.

/** @typedef {{x: number, y: number}} Position */

/** Keeps the system solvable if two electrodes have the same position. */
const regularization = 1e-6;

/** @param {Position} a @param {Position} b */
function computeKernel(a, b) {
  const squaredDistance = (a.x - b.x) ** 2 + (a.y - b.y) ** 2;
  return squaredDistance > 0 ? squaredDistance * Math.log(squaredDistance) : 0;
}

/**
 * Solves a linear system by Gauss-Jordan elimination with partial pivoting.
 * @param {number[][]} rows The augmented matrix, which is overwritten.
 */
function solveLinearSystem(rows) {
  const size = rows.length;
  for (let column = 0; column < size; ++column) {
    for (let i = column + 1; i < size; ++i) {
      if (Math.abs(rows[i][column]) > Math.abs(rows[column][column])) [rows[i], rows[column]] = [rows[column], rows[i]];
    }
    const pivotRow = rows[column];
    for (const row of rows) {
      if (row === pivotRow) continue;
      const factor = row[column] / pivotRow[column];
      for (let j = column; j <= size; ++j) row[j] -= factor * pivotRow[j];
    }
  }
  return rows.map((row, i) => row[size] / row[i]);
}

/**
 * Returns the smoothest function that has `values` at `positions`.
 * @param {Position[]} positions @param {number[]} values @returns {(position: Position) => number}
 */
export function fitThinPlateSpline(positions, values) {
  /** @param {Position} position */
  const getLinearTerms = ({ x, y }) => [1, x, y];
  /** @param {Position} position */
  const getBasis = (position) => [
    ...positions.map((node) => computeKernel(node, position)),
    ...getLinearTerms(position),
  ];
  const constraints = [0, 1, 2].map((term) => [...positions.map((node) => getLinearTerms(node)[term]), 0, 0, 0, 0]);
  const rows = [...positions.map((position, i) => [...getBasis(position), values[i]]), ...constraints];
  rows.forEach((row, i) => (row[i] += i < positions.length ? regularization : -regularization));
  const coefficients = solveLinearSystem(rows);
  return (position) => getBasis(position).reduce((sum, term, i) => sum + term * coefficients[i], 0);
}
