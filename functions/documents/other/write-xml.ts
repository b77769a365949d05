export const escapeXml = (text: string): string => text.replace(/[<>&"]/g, (it) => `&#${it.charCodeAt(0)};`);

export const writeAttributes = (attributes: Record<string, string>): string =>
  Object.entries(attributes)
    .map(([name, value]) => ` ${name}="${escapeXml(value)}"`)
    .join('');

export const writeElement = (name: string, content: string, attributes: Record<string, string> = {}): string =>
  `<${name}${writeAttributes(attributes)}>${content}</${name}>`;
