// Stands in for a review until it is ready.

import { byId, pageData } from "../shared/dom.js";

const { done, total } = pageData();
if (total) Object.assign(byId("progress"), { max: total, value: done });
byId("count").textContent = total ? `${done} of ${total} decisions` : "Getting ready…";
setTimeout(() => location.reload(), 300);
