#!/bin/sh
# Waits while the member's name still leads to another pod. With no answer from DNS, it lets the pod start.
others() {
  getent ahosts "$MEMBER_DNS_NAME" | while read -r address _; do
    case ",$POD_IPS," in *",$address,"*) ;; *) echo "$address" ;; esac
  done
}
trap 'exit 143' TERM
while others | grep -q .; do
  echo "another pod still has the name $MEMBER_DNS_NAME"
  sleep 2
done
