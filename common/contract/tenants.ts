import { z } from 'zod';
import { approvalMode } from './chat.js';
import { nextCursor, pageQuery, timestamp } from './common.js';
import { PURPOSES } from './workspace-settings.js';

const warnings = z.array(z.string()).describe('Sentences about what may not work as it was meant.');

const mount = z.strictObject({
  path: z.string().describe('The directory at which it is seen, from the top of every root.'),
  tenant: z.string().describe('The tenant that holds the files.'),
  directory: z.string().optional().describe("That tenant's directory. Absent means all its files."),
  closed: z
    .boolean()
    .optional()
    .describe('Is true in an answer once that tenant was erased. false opens it on the one that has its id.'),
});

const webhook = z.strictObject({
  url: z.string().max(2000).describe('Is sent a signed POST for each file that is written or deleted.'),
  glob: z.string().optional().describe('Only for these files. Without "/", it is tested against the name.'),
});

const settingFields = {
  writeRoot: z.string().describe('The directory that the workspace tools may write in.'),
  excludedDirectories: z.array(z.string().regex(/^[^\\/]{1,255}$/, 'must be one name, without a separator')).max(100),
  timeZone: z.string().max(100),
  purposes: z.partialRecord(z.enum(PURPOSES), z.string().min(1)),
  fallbackEncoding: z.string().max(100).describe('How to read text that is neither UTF-8 nor UTF-16.'),
  approval: approvalMode.describe('The least approval that a chat turn runs with.'),
  dailyTokenBudget: z.int().min(0),
  dailyOcrPages: z
    .int()
    .min(0)
    .describe('The most scanned pages that OCR reads in a UTC day. Default 5,000. 0 switches it off.'),
  storageQuotaBytes: z.int().min(0).describe('The most that the files may hold, without their older versions.'),
  requestsPerMinute: z.int().min(1).describe('Past it, a request is refused with rate_limited.'),
  links: z.boolean().describe('Lets its keys make links that need no key. To switch it off ends them all.'),
  mounts: z.array(mount).max(8).describe('Directories of other tenants, which can be read and not changed.'),
  webhook: webhook.describe('Each request that sets it makes a new webhookSecret.'),
};

type Resettable<Fields extends Record<string, z.ZodType>> = { [Name in keyof Fields]: z.ZodNullable<Fields[Name]> };

const resettable = Object.fromEntries(Object.entries(settingFields).map(([name, field]) => [name, field.nullable()]));

const settingsPatch = z
  .strictObject(resettable as Resettable<typeof settingFields>)
  .partial()
  .describe('null puts a setting back to its default.');

export const tenantDefaults = z
  .strictObject(settingFields)
  .partial()
  .refine((settings) => !settings.webhook, {
    path: ['webhook'],
    error: 'cannot be a default, because nobody would be told its secret. Set it on each tenant',
  });

export const tenantRequest = z
  .strictObject({
    id: z.string().regex(/^[a-z0-9_-]{1,64}$/, 'must be 1 to 64 of a-z, 0-9, - and _'),
    settings: settingsPatch.optional(),
  })
  .meta({ examples: [{ id: 'acme', settings: { timeZone: 'Europe/Paris' } }] });

export const tenantPatch = z.strictObject({
  status: z
    .enum(['active', 'suspended'])
    .optional()
    .describe('A suspended tenant keeps its data, but only the admin key reaches it.'),
  settings: settingsPatch.optional(),
});

export const tenantAnswer = z.object({
  id: z.string(),
  status: z.enum(['active', 'suspended', 'erasing']),
  createdAt: timestamp,
  settings: z.object(settingFields).partial(),
  webhookSecret: z.string().optional().describe('Verifies webhooks. Only the answer that sets the webhook has it.'),
  warnings: warnings.optional(),
});

export const recordsQuery = z.strictObject(pageQuery(1000));

export const tenantsAnswer = z.object({ tenants: z.array(tenantAnswer), nextCursor });

const globs = z.array(z.string()).max(100).optional();

export const ruleFields = {
  read: globs.describe('Globs over the whole path. Absent means everything, and [] nothing.'),
  write: globs.describe('As for read.'),
  deny: globs.describe('Wins over the other rules. A directory that it names is denied with all that it holds.'),
  readOnly: globs.describe('What may be read and not written, whatever read and write say.'),
};

const root = z.string().optional().describe('A directory, which the holder sees as the top. Rules are relative to it.');

const draft = z
  .string()
  .regex(/^\w[\w.:-]{0,127}$/, 'must be 1 to 128 letters, digits and "_ . : -", and not start with punctuation')
  .optional()
  .describe('Holds it to this draft of its root. All its requests are in that draft, and it cannot merge.');

export const keyRequest = z
  .strictObject({
    name: z.string().max(200).optional(),
    root,
    draft,
    ...ruleFields,
    expiresIn: z.int().min(1).max(3_153_600_000).optional().describe('Seconds.'),
  })
  .meta({ examples: [{ name: 'reporting agent', write: ['reports/**'], expiresIn: 86_400 }] });

export const keyInfo = z.object({
  id: z.string(),
  name: z.string().optional(),
  root,
  draft,
  ...ruleFields,
  createdAt: timestamp,
  expiresAt: timestamp.optional(),
  warnings: warnings.optional(),
});

export const newKeyAnswer = keyInfo.extend({ key: z.string().describe('Shown this once.'), warnings });

export const keysAnswer = z.object({ keys: z.array(keyInfo), nextCursor });

export const tokenRequest = z
  .strictObject({
    root: root.describe("A directory within the key's root, which the holder sees as the top."),
    draft: draft.describe('Holds it to this draft of its root. Default: the draft that this request is in, if any.'),
    ...ruleFields,
    subject: z
      .string()
      .regex(/^[!-~]{1,100}$/, 'must be 1 to 100 ASCII characters, without spaces')
      .optional()
      .describe('Tokens of one key with the same subject and rules share their chat sessions.'),
    expiresIn: z.int().min(1).max(86_400).default(900).describe('Seconds.'),
  })
  .meta({ examples: [{ read: ['reports/**'], write: [], expiresIn: 600 }] });

export const tokenAnswer = z.object({
  token: z.string().describe('Used in place of a key.'),
  draft: z.string().optional().describe('The draft that it is held to.'),
  expiresAt: timestamp,
  warnings,
});

export const meAnswer = z.object({
  tenant: z.string(),
  tenantCreatedAt: timestamp.describe('Tells the tenant from an erased one that had the same id.'),
  subject: z.string().describe('The name that versions and chat sessions record.'),
  root,
  draft: z.string().optional().describe('The draft that this request is in.'),
  held: z.boolean().optional().describe('Is true if the credential is held to that draft.'),
  ...ruleFields,
  keyRules: z.object(ruleFields).optional().describe("For a token: its key's rules, which apply as well."),
  mounts: z.array(mount.pick({ path: true })),
  timeZone: z.string().describe("The tenant's IANA time zone."),
  expiresAt: timestamp.optional(),
});

export const isolationQuery = z.strictObject({
  neighbor: z.string().describe('Another tenant, with at least one file.'),
});

export const isolationAnswer = z.object({
  tenantRefused: z.boolean().describe("Storage refused the neighbor's file to this tenant's credentials."),
  serviceRefused: z.boolean().describe("Storage refused it to the service's own credentials."),
});

export const idAnswer = z.object({ id: z.string() });

export type TenantAnswer = z.infer<typeof tenantAnswer>;
export type MountSetting = z.infer<typeof mount>;
export type MeAnswer = z.infer<typeof meAnswer>;
export type KeyInfo = z.infer<typeof keyInfo>;
export type KeyRequest = z.infer<typeof keyRequest>;
export type TokenRequest = z.infer<typeof tokenRequest>;
export type TenantPatch = z.infer<typeof tenantPatch>;
export type SettingsPatch = z.infer<typeof settingsPatch>;
export type TenantSettings = TenantAnswer['settings'];
export type IsolationReport = z.infer<typeof isolationAnswer>;
/** Globs over the whole path. Absent `read` or `write` means everything, and `[]` nothing. `deny` wins. */
export type Rules = Pick<KeyInfo, keyof typeof ruleFields>;
