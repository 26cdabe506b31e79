#!/bin/busybox sh
# shellcheck shell=dash
# The guest's first process. It runs each /jobs/USER/NAME in a folder of its own, and sends all
# those folders to the host over the console.
/bin/busybox --install -s /bin
mount -t proc proc /proc
mount -t sysfs sysfs /sys
mount -t devtmpfs devtmpfs /dev
chmod 1777 /tmp
printf '%s\n' root:x:0:0::/:/bin/sh user:x:1000:1000::/tmp:/bin/sh >/etc/passwd
printf '%s\n' root:x:0: user:x:1000: >/etc/group
# The kernel's own default. Debian's 3 would deny the counters to the ordinary user.
echo 2 >/proc/sys/kernel/perf_event_paranoid
# With two CPUs, Hotline has to add up the events of each. But the emulator's cycle counters all
# follow one clock, so only one CPU may be busy.
taskset -p 2 $$

for job in /jobs/*/*; do
    user=$(basename "$(dirname "$job")")
    folder=/results/$(basename "$job")
    echo "As $user: $(cat "$job")"
    mkdir -p "$folder"
    chown "$user" "$folder"
    cd "$folder" || exit
    su "$user" -c "sh -e $job" </dev/null >stdout 2>stderr
    echo $? >status
done

# A kernel message would land in the middle of the archive.
dmesg -n 1
echo BEGIN RESULTS
tar -cz -C /results . | base64
echo END RESULTS
poweroff -f
