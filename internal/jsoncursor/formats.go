package jsoncursor

import "bytes"

// otherFormats are the files that users take for proofs, by the bytes that mark them.
var otherFormats = []struct {
	offset      int
	mark, cause string
}{
	{0, "version https://git-lfs", "this is a Git LFS pointer, not the file that it stands for: run `git lfs pull`"},
	{0, "\x1f\x8b", "this is a gzip archive: unpack it first"},
	{0, "\xfd7zXZ\x00", "this is an xz archive: unpack it first"},
	{0, "\x28\xb5\x2f\xfd", "this is a zstd archive: unpack it first"},
	{0, "BZh", "this is a bzip2 archive: unpack it first"},
	{0, "PK\x03\x04", "this is a zip archive: unpack it first"},
	{0, "7z\xbc\xaf", "this is a 7z archive: unpack it first"},
	{257, "ustar\x00", "this is a tar archive: unpack it first"},
	{257, "ustar  \x00", "this is a tar archive: unpack it first"},
}

// markLength is how much of a file otherFormat looks at.
const markLength = 512

// otherFormat says what a file that starts with head is, or "" if it may be JSON.
func otherFormat(head []byte) string {
	for _, format := range otherFormats {
		if len(head) > format.offset && bytes.HasPrefix(head[format.offset:], []byte(format.mark)) {
			return format.cause
		}
	}
	return ""
}
