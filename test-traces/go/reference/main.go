// Reference prints what golang.org/x/exp/trace finds in the execution trace on its standard input. A line has a time,
// a goroutine, what happened and its details, separated by tabs.
package main

import (
	"bufio"
	"fmt"
	"io"
	"log"
	"os"
	"strings"

	"golang.org/x/exp/trace"
)

func main() {
	reader, err := trace.NewReader(bufio.NewReader(os.Stdin))
	var last trace.Time
	for err == nil {
		var event trace.Event
		if event, err = reader.ReadEvent(); err == nil {
			if goroutine, what := describe(event); what != "" {
				// The library moves an event to just after the one before it, if it is no later. Its own time is then lost.
				when := fmt.Sprint(int64(event.Time()))
				if event.Time() == last+1 {
					when = "-"
				}
				fmt.Printf("%s\t%d\t%s\n", when, max(0, goroutine), what)
			}
			last = event.Time()
		}
	}
	if err != io.EOF {
		log.Fatal(err)
	}
}

func describe(event trace.Event) (trace.GoID, string) {
	switch event.Kind() {
	case trace.EventStateTransition:
		if change := event.StateTransition(); change.Resource.Kind == trace.ResourceGoroutine {
			return change.Resource.Goroutine(), describeChange(event, change)
		}
	case trace.EventLog:
		return event.Goroutine(), line("logged", event.Thread(), event.Log().Category, event.Log().Message)
	case trace.EventRangeBegin, trace.EventRangeEnd:
		return describeRange(event)
	}
	return 0, ""
}

func describeChange(event trace.Event, change trace.StateTransition) string {
	from, to := change.Goroutine()
	by := max(0, event.Goroutine())
	switch {
	case from == trace.GoUndetermined || from == to || from.Executing() && to.Executing():
		return ""
	case to == trace.GoSyscall:
		return line("started", event.Thread(), trace.NoProc)
	case to == trace.GoRunning:
		return line("started", event.Thread(), event.Proc())
	case from == trace.GoNotExist:
		return line("created", event.Thread(), by, to == trace.GoWaiting, frames(change.Stack))
	case from == trace.GoWaiting:
		return line("unblocked", event.Thread(), by, frames(event.Stack()))
	case to == trace.GoRunnable:
		return line("yielded", event.Thread())
	case to == trace.GoWaiting:
		return line("blocked", event.Thread(), change.Reason, frames(event.Stack()))
	}
	return line("ended", event.Thread())
}

func describeRange(event trace.Event) (trace.GoID, string) {
	name, begins := event.Range().Name, event.Kind() == trace.EventRangeBegin
	reason, pause := strings.CutPrefix(name, "stop-the-world (")
	assist := map[string]string{"GC mark assist": "MARK", "GC incremental sweep": "SWEEP"}[name]
	switch {
	case pause && begins:
		return event.Goroutine(), line("pause began", strings.TrimSuffix(reason, ")"))
	case pause:
		return 0, "pause ended"
	case assist != "" && begins:
		return event.Goroutine(), line("assist began", assist, frames(event.Stack()))
	case assist != "":
		return event.Goroutine(), "assist ended"
	}
	return 0, ""
}

func frames(stack trace.Stack) (text string) {
	for frame := range stack.Frames() {
		text += fmt.Sprintf("%s %s:%d;", frame.Func, frame.File, frame.Line)
	}
	return text
}

func line(fields ...any) string {
	texts := make([]string, len(fields))
	for i, field := range fields {
		texts[i] = fmt.Sprint(field)
	}
	return strings.Join(texts, "\t")
}
