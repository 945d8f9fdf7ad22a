package main

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"log"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/apache/yunikorn-scheduler-interface/lib/go/api"
	"github.com/apache/yunikorn-scheduler-interface/lib/go/si"
)

const rmID, partition = "lab", "default"

// Shim sends commands to the core and answers its callbacks.
type Shim struct {
	core   api.SchedulerAPI
	pinned sync.Map // pod UID to the only node that it may run on
}

// Run carries out one command. In resources, vcore is in millicores.
func (s *Shim) Run(line string) {
	f := append(strings.Fields(line), "", "", "", "", "", "") // missing arguments read as empty
	switch f[0] {
	case "":
		return
	case "node": // NAME RESOURCES
		s.node(f[1], si.NodeInfo_CREATE, resource(f[2]))
	case "drain": // NAME
		s.node(f[1], si.NodeInfo_DRAIN_NODE, nil)
	case "remove-node": // NAME
		s.node(f[1], si.NodeInfo_DECOMISSION, nil)
	case "app": // ID QUEUE USER [TOTAL OF ITS PLACEHOLDERS]
		s.app(f[1], f[2], f[3], f[4])
	case "remove-app": // ID
		gone := []*si.RemoveApplicationRequest{{ApplicationID: f[1], PartitionName: partition}}
		must(s.core.UpdateApplication(&si.ApplicationRequest{RmID: rmID, Remove: gone}))
	case "pod", "placeholder": // APP NAMESPACE/NAME NODE|- RESOURCES|- [TASK GROUP]
		ask := pod(f[1], f[2], "", f[4])
		ask.TaskGroupName, ask.Placeholder = f[5], f[0] == "placeholder"
		s.pinned.Store(ask.AllocationKey, f[3])
		s.allocate(ask)
	case "foreign": // NAMESPACE/NAME NODE RESOURCES
		bound := pod("", f[1], f[2], f[3])
		bound.AllocationTags["foreign"] = "default"
		s.allocate(bound)
	case "release": // APP|- NAMESPACE/NAME
		s.release(&si.AllocationRelease{PartitionName: partition, ApplicationID: strings.TrimPrefix(f[1], "-"),
			AllocationKey: uid(f[2]), TerminationType: si.TerminationType_STOPPED_BY_RM})
	case "scale": // NODES PODS-ON-EACH
		s.scale(number(f[1]), number(f[2]))
	default:
		log.Fatalf("unknown command %q", line)
	}
	time.Sleep(150 * time.Millisecond) // the core works asynchronously and looks for work every 100 ms
}

// scale adds nodes whose pods are already bound, as the shim reports them after a restart: one application per node.
func (s *Shim) scale(nodes, pods int) {
	for n := range nodes {
		s.node(fmt.Sprintf("bulk-%05d", n), si.NodeInfo_CREATE, resource("vcore=64000,memory=256Gi,pods=110"))
		s.app(fmt.Sprintf("bulk-app-%05d", n), fmt.Sprintf("root.bulk.q%02d", n%50), "user4", "")
		time.Sleep(time.Millisecond) // the core's event queues are bounded
	}
	time.Sleep(time.Second)
	for n := range nodes {
		var bound []*si.Allocation
		for p := range pods {
			bound = append(bound, pod(fmt.Sprintf("bulk-app-%05d", n), fmt.Sprintf("bulk/pod-%05d-%d", n, p), fmt.Sprintf("bulk-%05d", n), "vcore=500,memory=2Gi"))
		}
		s.allocate(bound...)
		time.Sleep(time.Millisecond)
	}
}

func (s *Shim) node(name string, action si.NodeInfo_ActionFromRM, capacity *si.Resource) {
	attributes := map[string]string{"si.io/hostname": name, "si.io/rackname": "/rack-default"}
	info := &si.NodeInfo{NodeID: name, Action: action, Attributes: attributes, SchedulableResource: capacity}
	must(s.core.UpdateNode(&si.NodeRequest{RmID: rmID, Nodes: []*si.NodeInfo{info}}))
}

func (s *Shim) app(id, queue, user, gang string) {
	app := &si.AddApplicationRequest{ApplicationID: id, QueueName: queue, PartitionName: partition,
		Ugi: &si.UserGroupInformation{User: user, Groups: []string{"users"}}}
	if gang != "" {
		app.PlaceholderAsk = resource(gang)
	}
	must(s.core.UpdateApplication(&si.ApplicationRequest{RmID: rmID, New: []*si.AddApplicationRequest{app}}))
}

func (s *Shim) allocate(pods ...*si.Allocation) {
	must(s.core.UpdateAllocation(&si.AllocationRequest{RmID: rmID, Allocations: pods}))
}

func (s *Shim) release(r *si.AllocationRelease) {
	releases := &si.AllocationReleasesRequest{AllocationsToRelease: []*si.AllocationRelease{r}}
	must(s.core.UpdateAllocation(&si.AllocationRequest{RmID: rmID, Releases: releases}))
}

// UpdateAllocation confirms that a placeholder has gone, which lets the real pod take its place.
func (s *Shim) UpdateAllocation(r *si.AllocationResponse) error {
	for _, released := range r.Released {
		if released.TerminationType != si.TerminationType_STOPPED_BY_RM {
			go s.release(released)
		}
	}
	return nil
}

func (s *Shim) Predicates(args *si.PredicatesArgs) error {
	if node, ok := s.pinned.Load(args.AllocationKey); ok && node != "-" && node != args.NodeID {
		return errors.New("node selector does not match")
	}
	return nil
}

func (*Shim) PreemptionPredicates(*si.PreemptionPredicatesArgs) *si.PreemptionPredicatesResponse {
	return &si.PreemptionPredicatesResponse{}
}
func (*Shim) UpdateApplication(*si.ApplicationResponse) error                          { return nil }
func (*Shim) UpdateNode(*si.NodeResponse) error                                        { return nil }
func (*Shim) SendEvent([]*si.EventRecord)                                              {}
func (*Shim) UpdateContainerSchedulingState(*si.UpdateContainerSchedulingStateRequest) {}

func pod(app, path, node, requests string) *si.Allocation {
	namespace, name, _ := strings.Cut(path, "/")
	tags := map[string]string{"kubernetes.io/meta/namespace": namespace, "kubernetes.io/meta/podName": name, "kubernetes.io/label/app": namespace}
	return &si.Allocation{AllocationKey: uid(path), AllocationTags: tags, ApplicationID: app, PartitionName: partition,
		NodeID: node, ResourcePerAlloc: resource("pods=1," + requests)}
}

// uid gives each pod the same UID on every run.
func uid(path string) string {
	h := sha256.Sum256([]byte(path))
	return fmt.Sprintf("%x-%x-%x-%x-%x", h[:4], h[4:6], h[6:8], h[8:10], h[10:16])
}

func resource(list string) *si.Resource {
	r := &si.Resource{Resources: map[string]*si.Quantity{}}
	for item := range strings.SplitSeq(list, ",") {
		if name, amount, ok := strings.Cut(item, "="); ok {
			digits := strings.TrimRight(amount, "MGi")
			value := int64(number(digits))
			r.Resources[name] = &si.Quantity{Value: value << map[string]int{"Mi": 20, "Gi": 30}[amount[len(digits):]]}
		}
	}
	return r
}

func number(digits string) int {
	value, err := strconv.Atoi(digits)
	must(err)
	return value
}

func must(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
