// Shaded relief with contours, painted pixel by pixel from a grid of heights.

import { toLonLat } from "sortie/vendor.js";

const UNKNOWN = -32768;
const METRES_PER_DEGREE = 111_320;
const TINTS = [
  [188, 210, 176],
  [216, 221, 186],
  [228, 216, 182],
  [238, 228, 216],
];
const SEA = [178, 206, 224];

/** A grid's values, between its posts too. */
export class Surface {
  /** @param {Grid} grid */
  constructor(grid) {
    this.grid = grid;
    const bytes = Uint8Array.from(atob(grid.values), (letter) => letter.charCodeAt(0));
    this.values = Float32Array.from(new Int16Array(bytes.buffer), (it) => (it === UNKNOWN ? NaN : it));
  }

  /** @param {number} lat */
  row(lat) {
    return ((this.grid.north - lat) / (this.grid.north - this.grid.south)) * (this.grid.rows - 1);
  }

  /** @param {number} lon */
  column(lon) {
    const { west, east, columns } = this.grid;
    const near = lon - 360 * Math.round((lon - (west + east) / 2) / 360);
    return ((near - west) / (east - west)) * (columns - 1);
  }

  /** NaN off the grid. @param {number} column @param {number} row */
  at(column, row, values = this.values) {
    const { columns, rows } = this.grid;
    if (!(column >= 0 && row >= 0 && column < columns - 1 && row < rows - 1)) return NaN;
    const first = (row | 0) * columns + (column | 0);
    const across = column - (column | 0);
    const upper = values[first] + (values[first + 1] - values[first]) * across;
    const lower = values[first + columns] + (values[first + columns + 1] - values[first + columns]) * across;
    return upper + (lower - upper) * (row - (row | 0));
  }

  /**
   * @param {number[]} extent @param {number[]} size
   * @param {(pixels: Uint8ClampedArray, at: number, column: number, row: number, x: number, y: number) => void} paint
   */
  picture(extent, size, paint) {
    const [width, height] = size.map(Math.round);
    const canvas = Object.assign(document.createElement("canvas"), { width, height });
    const image = new ImageData(width, height);
    const lon = (/** @type {number} */ x) =>
      toLonLat([extent[0] + ((extent[2] - extent[0]) * x) / width, 0])[0];
    const columns = Float64Array.from({ length: width }, (_, x) => this.column(lon(x + 0.5)));
    for (let y = 0; y < height; y++) {
      const row = this.row(toLonLat([0, extent[3] - ((extent[3] - extent[1]) * (y + 0.5)) / height])[1]);
      for (let x = 0; x < width; x++) paint(image.data, 4 * (y * width + x), columns[x], row, x, y);
    }
    canvas.getContext("2d")?.putImageData(image, 0, 0);
    return canvas;
  }
}

export class Relief extends Surface {
  /** @param {Grid} grid */
  constructor(grid) {
    super(grid);
    const { values } = this;
    const stepM = ((grid.north - grid.south) / (grid.rows - 1)) * METRES_PER_DEGREE;
    this.low = values.reduce((low, it) => (it < low ? it : low), Infinity);
    this.span = Math.max(200, values.reduce((high, it) => (it > high ? it : high), 0) - this.low);
    // Lit from the north-west.
    this.light = values.map((_, at) => {
      const rise = values[at + 1] - values[at - 1] + values[at + grid.columns] - values[at - grid.columns];
      return 0.95 + 0.2 * Math.tanh((rise / stepM) * 0.9 || 0);
    });
  }

  /** @param {number[]} extent @param {number[]} size */
  shaded(extent, size) {
    const metresPerPixel = (extent[2] - extent[0]) / size[0];
    const interval = [20, 50, 100, 200, 500].find((it) => it > 3 * metresPerPixel) ?? Infinity;
    const bands = new Float32Array(Math.round(size[0])).fill(NaN);
    return this.picture(extent, size, (pixels, at, column, row, x) => {
      const height = this.at(column, row);
      const band = Math.floor((height + 0.5) / interval);
      const isContour = Math.abs(band - bands[x]) > 0 || Math.abs(band - bands[x - 1]) > 0;
      bands[x] = band;
      if (Number.isNaN(height)) return;
      const level = Math.min(2.999, (3 * (height - this.low)) / this.span);
      const below = TINTS[level | 0];
      const above = TINTS[(level | 0) + 1];
      const light = this.at(column, row, this.light) * (isContour ? 0.88 : 1);
      for (let hue = 0; hue < 3; hue++) {
        const land = (below[hue] + (above[hue] - below[hue]) * (level % 1)) * light;
        pixels[at + hue] = height === 0 && !this.grid.flat ? SEA[hue] : land;
      }
      pixels[at + 3] = 255;
    });
  }
}
