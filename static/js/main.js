// Every page works without these modules. They add the keyboard, the lightbox and live updates.

import "./activity.js";
import "./completion.js";
import "./dropped-image.js";
import "./edits.js";
import "./gallery.js";
import "./lightbox.js";
import "./navigation.js";
import "./player.js";
import "./review.js";
import "./selection.js";
import "./why.js";
