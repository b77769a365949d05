/** The body of a webhook. */
export interface WebhookEvent {
  type: 'file.written' | 'file.deleted';
  /** When storage made the change. */
  timestamp: string;
  data: {
    tenant: string;
    /** From the tenant's top, whatever root the writer has. */
    path: string;
    size?: number;
    etag?: string;
    /** Of the new content, or of the delete. Absent for a purge, and where storage keeps no versions. */
    versionId?: string;
  };
}
