// Package textfile reads files of a bounded size, and turns their bytes into text.
package textfile

import (
	"bytes"
	"errors"
	"io"
	"os"
)

// ErrTooLarge is Read's error for a file beyond its limit.
var ErrTooLarge = errors.New("the file is too large")

// Read reads a file of up to limit bytes. A larger one is refused by its
// size, unread. A pipe has no size, and is read no further than the limit.
func Read(path string, limit int64) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	switch {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return ReadAll(file, limit)
	case info.Size() > limit:
		return nil, ErrTooLarge
	}
	return readStream(file, limit, info.Size()+1)
}

// ReadAll reads a stream of up to limit bytes.
func ReadAll(in io.Reader, limit int64) ([]byte, error) { return readStream(in, limit, 64<<10) }

// readStream keeps pieces until the end is in sight. A buffer that doubled
// would take several times the limit to find that a stream is beyond it.
func readStream(in io.Reader, limit, pieceSize int64) ([]byte, error) {
	var pieces [][]byte
	for total := int64(0); ; pieceSize = 1 << 20 {
		piece := make([]byte, min(pieceSize, limit+1-total))
		n, err := io.ReadFull(in, piece)
		pieces, total = append(pieces, piece[:n]), total+int64(n)
		switch ended := errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF); {
		case total > limit:
			return nil, ErrTooLarge
		case ended && len(pieces) == 1:
			return pieces[0], nil
		case ended:
			return bytes.Join(pieces, nil), nil
		case err != nil:
			return nil, err
		}
	}
}
