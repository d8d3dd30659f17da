// The vendored d3 modules. Each adds itself to one global, and needs those before it.
import "../../vendor/d3-hierarchy-3.1.3/d3-hierarchy.min.js";
import "../../vendor/d3-color-3.1.1/d3-color.min.js";
import "../../vendor/d3-dispatch-3.0.2/d3-dispatch.min.js";
import "../../vendor/d3-ease-3.0.2/d3-ease.min.js";
import "../../vendor/d3-selection-3.0.1/d3-selection.min.js";
import "../../vendor/d3-timer-3.0.2/d3-timer.min.js";
import "../../vendor/d3-interpolate-3.0.2/d3-interpolate.min.js";
import "../../vendor/d3-drag-3.0.1/d3-drag.min.js";
import "../../vendor/d3-transition-3.0.2/d3-transition.min.js";
import "../../vendor/d3-zoom-3.0.1/d3-zoom.min.js";

export const { d3 } = globalThis;
