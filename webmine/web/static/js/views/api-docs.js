// The API's reference, drawn from its OpenAPI document.
import { get, send } from "../api.js";
import { table } from "../ui/controls.js";
import { h, render, withCode } from "../ui/dom.js";

const TONES = { get: "busy", post: "good", put: "warn", delete: "bad" };

export async function showApi(root) {
  const spec = await (await send("GET", "openapi.json")).json();
  spec.needsToken = (await get("session")).needs_token;
  const groups = new Map();
  for (const [path, methods] of Object.entries(spec.paths)) {
    for (const [method, operation] of Object.entries(methods)) {
      const [tag] = operation.tags;
      groups.set(tag, [...(groups.get(tag) ?? []), operationView(spec, method, path, operation)]);
    }
  }
  const about = h("p.muted", `${spec.info.description} This app uses nothing else.`);
  const download = h("a.button", { href: "openapi.json" }, "openapi.json");
  const heading = h("div.row.wrap", h("div.grow.stack.tight", h("h1", "API"), about), download);
  const section = ([tag, views]) => h("section.stack", h("h2", tag), h("div.card", views));
  render(root, h("div.stack.page", heading, [...groups].map(section)));
}

function typeOf(schema = {}) {
  if (schema.$ref) return schema.$ref.split("/").at(-1);
  if (schema.anyOf) return schema.anyOf.map(typeOf).join(" | ");
  if (schema.enum) return schema.enum.join(" | ");
  if (schema.type === "array") return `${typeOf(schema.items)}[]`;
  return schema.format ?? schema.type ?? "any";
}

function members(title, rows) {
  function row([name, schema, description]) {
    const type = h("td.muted.small", typeOf(schema));
    return h("tr", h("td.nowrap", h("code", name)), type, h("td", withCode(description)));
  }
  return rows.length > 0 && table(title, [title, "Type", "Meaning"], rows.map(row));
}

/** The members of a body, and of the models that it holds. */
function propertiesOf(spec, schema, prefix = "") {
  const inner = schema?.items ?? schema?.anyOf?.[0] ?? schema;
  const model = inner?.$ref && spec.components.schemas[typeOf(inner)];
  return Object.entries(model?.properties ?? {}).flatMap(([name, property]) => [
    [prefix + name, property, property.description],
    ...(prefix ? [] : propertiesOf(spec, property, `${name}.`)),
  ]);
}

function operationView(spec, method, path, operation) {
  const { description = "", parameters = [], requestBody, responses } = operation;
  const bodyOf = (part) => propertiesOf(spec, part?.content?.["application/json"]?.schema);
  const [status, answer] = Object.entries(responses)[0];
  const example = path.replace(/\{(\w+)\}/g, (_, name) => name.toUpperCase());
  const url = new URL(`.${example}`, location.href);
  const parameterRows = parameters.map((p) => [
    p.name,
    p.schema,
    p.description ?? `In the ${p.in}.`,
  ]);
  const verb = method === "get" ? "" : `-X ${method.toUpperCase()} `;
  const token = spec.needsToken ? '-H "Authorization: Bearer $WEBMINE_TOKEN" ' : "";
  const body = requestBody ? " -H 'Content-Type: application/json' -d @body.json" : "";
  return h(
    "details.operation",
    h(
      "summary",
      h("span.badge", { class: TONES[method] }, method.toUpperCase()),
      h("code", path),
      h("span.muted.clip.grow.optional", withCode(description.split(/(?<=\.)\s/)[0])),
    ),
    h(
      "div.stack",
      h("p", withCode(description)),
      h("pre", `curl ${verb}${token}${url}${body}`),
      members("Parameter", parameterRows),
      members("Body", bodyOf(requestBody)),
      members(`Answer (${status})`, bodyOf(answer)),
    ),
  );
}
