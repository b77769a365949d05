// What a ZIP or an e-mail holds, in the one form from which either is unpacked.

/** Where a file's bytes lie in a ZIP. */
export interface ZipPlace {
  /** Of its header. */
  offset: number;
  /** Where the next entry begins. */
  end: number;
  packedSize: number;
  isDeflated: boolean;
}

/** How to find and check the bytes of one file. Job plans store it. */
export interface Packed {
  /** For an attachment: its number in the e-mail. */
  place: ZipPlace | number;
  crc: number;
  /** Is absent if the archive was made on a system that has no such bit. */
  executable?: boolean;
}

export interface PackedFile {
  /** A valid path, which no other file or directory of the archive has. */
  name: string;
  size: number;
  packed: Packed;
}

export interface Contents {
  /** In the order in which they are stored. */
  files: PackedFile[];
  emptyDirectories: string[];
  /** Sentences on what is left out, and on what was assumed. */
  notes: string[];
}
