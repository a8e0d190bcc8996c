package fleet

import (
	"bytes"
	"fmt"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// UserData takes a file's bytes as user data, or says what is wrong with them.
// A script that was saved on Windows would not run on a Mac, whose first line
// has to begin with #! and end without a carriage return, so it is converted.
// Anything else may be an archive or a MIME document, and is left as it is.
func UserData(file []byte) (data Secret, problem string) {
	if len(file) > MaxUserData {
		return nil, fmt.Sprintf("is larger than EC2's limit of %d KiB", MaxUserData>>10)
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), file)
	if err == nil && bytes.HasPrefix(text, []byte("#!")) && utf8.Valid(text) {
		if firstLine, _, _ := bytes.Cut(text, []byte("\n")); bytes.HasSuffix(firstLine, []byte("\r")) {
			text = bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n"))
		}
		return text, ""
	}
	return append(Secret{}, file...), ""
}
