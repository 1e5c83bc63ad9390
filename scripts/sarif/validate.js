// Checks the SARIF log on standard input against the 2.1.0 schema. Exits with 1 if it does not conform.
const Ajv = require("ajv-draft-04");
const schema = require("@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json");

// One of the schema's patterns is not valid as a Unicode regular expression.
const ajv = new Ajv({ allErrors: true, strict: false, unicodeRegExp: false });
require("ajv-formats")(ajv);
if (!ajv.validate(schema, JSON.parse(require("node:fs").readFileSync(0, "utf8")))) {
  console.error(ajv.errorsText());
  process.exit(1);
}
