// The page's modules wait for the server's first answer. If there is none, this says why.

import("./main.js").catch((error) => Object.assign(document.getElementById("away"), { hidden: false, textContent: error.message }));
