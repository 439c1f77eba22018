// Stands in for a page that the server will not give.

import { explained, homeAddress, Refusal } from "../live/api.js";
import { byId, pageData } from "../shared/dom.js";

const home = homeAddress();
byId("message").textContent = explained(new Refusal(pageData().error, 400));
byId("home").hidden = !home || home === location.href;
byId("home").setAttribute("href", home ?? "");
