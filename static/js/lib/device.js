// On a touch screen, focusing a text box brings up a keyboard that has no Shift+Enter.
export const isTouch = matchMedia("(pointer: coarse)").matches;
