package main

import (
	"fmt"
	"net"
	"net/http"
	"sync/atomic"
	_ "unsafe" // for go:linkname

	"github.com/apache/yunikorn-core/pkg/scheduler"
	"github.com/apache/yunikorn-core/pkg/webservice"
	"github.com/julienschmidt/httprouter"
)

// The core's own server listens on port 9080 of every interface, without authentication, and has no
// setting for that. These two unexported functions are the whole of its handler.

//go:linkname newRouter github.com/apache/yunikorn-core/pkg/webservice.newRouter
func newRouter() *httprouter.Router

//go:linkname compressResponse github.com/apache/yunikorn-core/pkg/webservice.compressResponse
func compressResponse(next http.Handler) http.Handler

// serveOnLoopback returns the URL of the core's REST API. It adds /lab/overlaps: how many requests arrived
// while another was in flight.
func serveOnLoopback(cluster *scheduler.ClusterContext) string {
	webservice.NewWebApp(cluster, nil)
	rest := compressResponse(newRouter())
	var inFlight, overlaps atomic.Int64

	routes := http.NewServeMux()
	routes.HandleFunc("/ws/", func(w http.ResponseWriter, r *http.Request) {
		if inFlight.Add(1) > 1 {
			overlaps.Add(1)
		}
		defer inFlight.Add(-1)
		rest.ServeHTTP(w, r)
	})
	routes.HandleFunc("/lab/overlaps", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, overlaps.Load())
	})

	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(err)
	go func() { must(http.Serve(listener, routes)) }()
	return "http://" + listener.Addr().String()
}
