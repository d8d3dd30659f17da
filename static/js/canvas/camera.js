// Which part of the drawing the stage shows. d3-zoom reads the mouse, the wheel and touch.
import { d3 } from "./d3.js";

const LARGEST_SCALE = 2.5;
const LARGEST_SQUEEZED_SCALE = 0.35;
const FIT_MARGIN = 48;
// This much of the drawing always stays in view.
const KEPT_IN_VIEW = 120;

export class Camera {
  #stage;
  #zoom;
  #bounds;
  #size;

  constructor(stage, onMove) {
    this.#stage = d3.select(stage);
    this.#zoom = d3
      .zoom()
      .clickDistance(4)
      .extent(() => [
        [0, 0],
        [this.#size.x, this.#size.y],
      ])
      .constrain((wanted) => this.#constrain(wanted))
      .on("zoom", onMove);
    this.#stage.call(this.#zoom).on("dblclick.zoom", null);
  }

  // Call it whenever the drawing or the stage changes size.
  frame(bounds) {
    const { clientWidth, clientHeight } = this.#stage.node();
    this.#bounds = bounds;
    this.#size = { x: clientWidth, y: clientHeight };
    this.#zoom.scaleExtent([Math.min(this.#fittingScale(), LARGEST_SQUEEZED_SCALE), LARGEST_SCALE]);
  }

  get lens() {
    const transform = d3.zoomTransform(this.#stage.node());
    const along = (axis) => {
      const { middle } = this.#bounds[axis];
      const scale = Math.max(transform.k, this.#smallestScale(axis));
      const centre = transform[axis] + middle * transform.k;
      return (node) => centre + (node[axis] - middle) * scale;
    };
    return { k: transform.k, width: this.#size.x, height: this.#size.y, x: along("x"), y: along("y") };
  }

  zoomBy(factor, about) {
    this.#zoom.scaleBy(this.#stage, factor, about);
  }

  panBy(x, y) {
    const { k } = this.lens;
    this.#zoom.translateBy(this.#stage, x / k, y / k);
  }

  fit() {
    this.#show({ x: this.#bounds.x.middle, y: this.#bounds.y.middle }, Math.min(1, this.#fittingScale()));
  }

  // At reading size, and as near to the middle as leaves no needless blank beyond the drawing's edge.
  read(node) {
    const centre = (axis) => {
      const { length, middle } = this.#bounds[axis];
      const slack = Math.max(0, (length + FIT_MARGIN - this.#size[axis]) / 2);
      return Math.min(Math.max(node[axis], middle - slack), middle + slack);
    };
    this.#show({ x: centre("x"), y: centre("y") }, 1);
  }

  #show({ x, y }, k) {
    const transform = d3.zoomIdentity.translate(this.#size.x / 2 - x * k, this.#size.y / 2 - y * k).scale(k);
    this.#zoom.transform(this.#stage, transform);
  }

  #scaleToFit(axis) {
    return Math.max(1, this.#size[axis] - FIT_MARGIN) / this.#bounds[axis].length;
  }

  #fittingScale() {
    return Math.min(this.#scaleToFit("x"), this.#scaleToFit("y"));
  }

  // An axis stops shrinking once it fits, or a tree 5,000 cards wide and 20 deep would flatten into a line.
  #smallestScale(axis) {
    return Math.min(this.#scaleToFit(axis), LARGEST_SQUEEZED_SCALE);
  }

  #constrain(wanted) {
    const { k } = wanted;
    const offset = (axis) => {
      const { start, length, middle } = this.#bounds[axis];
      if (k < this.#smallestScale(axis)) return this.#size[axis] / 2 - middle * k;
      const [least, most] = [
        KEPT_IN_VIEW - (start + length) * k,
        this.#size[axis] - KEPT_IN_VIEW - start * k,
      ];
      return Math.min(Math.max(wanted[axis], least), most);
    };
    return d3.zoomIdentity.translate(offset("x"), offset("y")).scale(k);
  }
}
