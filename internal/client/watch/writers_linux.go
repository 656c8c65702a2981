package watch

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

// isBeingWritten reports whether some process is known to have the file open for writing,
// in which case Linux refuses a read lease. That is the only sign that a stream of
// results has paused and not ended. Asking takes the file's owner, or CAP_LEASE.
func isBeingWritten(file *os.File) bool {
	var on unix.Statfs_t
	if unix.Fstatfs(int(file.Fd()), &on) != nil {
		return false
	}
	switch uint32(on.Type) {
	case unix.NFS_SUPER_MAGIC, unix.CIFS_SUPER_MAGIC, unix.SMB2_SUPER_MAGIC: // they refuse one for reasons of their own
		return false
	}
	_, err := unix.FcntlInt(file.Fd(), unix.F_SETLEASE, unix.F_RDLCK)
	if err == nil {
		_, _ = unix.FcntlInt(file.Fd(), unix.F_SETLEASE, unix.F_UNLCK) // closing the file ends it too
	}
	return errors.Is(err, unix.EAGAIN)
}
