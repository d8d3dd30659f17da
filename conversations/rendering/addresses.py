"""Which addresses a reply may link to, or show as a picture."""

import re

FOLLOWABLE = re.compile(r"https?://[^/?#]|mailto:.", re.IGNORECASE)
# It needs no request, so it tells nobody that the reply was read. In an <img>, SVG runs and loads nothing.
EMBEDDED_PICTURE = re.compile(r"data:image/(?:png|jpeg|gif|webp|avif|svg\+xml)[;,]")
