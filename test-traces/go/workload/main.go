// Workload writes an execution trace of three generations to its standard output, with every kind of event that
// Spanwake follows.
package main

import (
	"context"
	"io"
	"log"
	"net"
	"os"
	"runtime"
	"runtime/trace"
	"strconv"
	"sync"
	"syscall"
	"time"
)

// more is what only some toolchains can build.
var more []func()

func main() {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(err)
	go echo(listener)
	check(trace.Start(os.Stdout))
	defer trace.Stop()
	for round := range 5 {
		trace.Log(context.Background(), "round", strconv.Itoa(round))
		contend()
		call(listener.Addr())
		allocate()
		for _, each := range more {
			each()
		}
		time.Sleep(450 * time.Millisecond)
	}
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func contend() {
	var lock sync.Mutex
	var all sync.WaitGroup
	for range 4 {
		all.Add(1)
		go func() {
			defer all.Done()
			lock.Lock()
			defer lock.Unlock()
			trace.WithRegion(context.Background(), "held", runtime.Gosched)
			// A system call that is long enough to lose its P. A signal may cut it short.
			_ = syscall.Nanosleep(&syscall.Timespec{Nsec: 12e6}, nil)
		}()
	}
	all.Wait()
}

func echo(listener net.Listener) {
	for {
		client, err := listener.Accept()
		check(err)
		go func() {
			defer client.Close()
			_, _ = io.Copy(client, client)
		}()
	}
}

func call(server net.Addr) {
	_, task := trace.NewTask(context.Background(), "call")
	defer task.End()
	connection, err := net.Dial("tcp", server.String())
	check(err)
	defer connection.Close()
	reply := make(chan error)
	go func() {
		_, err := connection.Read(make([]byte, 1))
		reply <- err
	}()
	<-time.After(time.Millisecond)
	_, err = connection.Write([]byte{1})
	check(err)
	check(<-reply)
}

func allocate() {
	var kept [][]*int
	for range 200 {
		kept = append(kept, make([]*int, 4000))
	}
	runtime.KeepAlive(kept)
}
