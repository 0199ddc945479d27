// The dashboard works without these modules. They add charts, live progress and keys.

import "./charts.js";
import "./cut.js";
import "./job.js";
import "./spot-check.js";
