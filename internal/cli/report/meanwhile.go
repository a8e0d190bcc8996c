package report

import (
	"fmt"
	"sync"
	"time"
)

// Meanwhile shows how far slow work has come, once that has taken longer than an interval of real time: on one
// line that it rewrites in a terminal, and elsewhere on a new line at every fifth interval. Call stop before writing anything else.
func (s Screen) Meanwhile(interval time.Duration, progress func() string) (stop func()) {
	stopped := make(chan struct{})
	var showing sync.WaitGroup
	showing.Go(func() {
		ticker := time.NewTicker(interval)
		defer ticker.Stop()
		for ticks := 0; ; ticks++ {
			select {
			case <-stopped:
				if ticks > 0 && s.Width != nil {
					fmt.Fprint(s.Out, eraseLine)
				}
				return
			case <-ticker.C:
			}
			if s.Width != nil {
				fmt.Fprint(s.Out, eraseLine+s.paint(Faint, shorten(progress(), s.Width()-1)))
			} else if ticks%5 == 0 {
				s.Say(Plain, "%s", progress())
			}
		}
	})
	return func() {
		close(stopped)
		showing.Wait()
	}
}
