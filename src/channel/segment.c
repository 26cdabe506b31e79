#include "channel/segment.h"

#include <errno.h>
#include <stdint.h>
#include <sys/mman.h>
#include <sys/shm.h>
#include <sys/stat.h>

void *hotline_segment_create(size_t size_bytes, int *id)
{
    *id = shmget(IPC_PRIVATE, size_bytes, S_IRUSR | S_IWUSR | SHM_NORESERVE);
    if (*id < 0)
        return NULL;
    void *memory = hotline_segment_attach(*id, size_bytes);
    const int cause = errno;
    shmctl(*id, IPC_RMID, NULL);
    errno = cause;
    return memory;
}

void *hotline_segment_attach(int id, size_t size_bytes)
{
    struct shmid_ds status;
    if (shmctl(id, IPC_STAT, &status) || status.shm_segsz != size_bytes)
        return NULL;
    void *memory = shmat(id, NULL, 0);
    if ((intptr_t)memory == -1)
        return NULL;
    /* A core dump would allocate and write every page, used or not. */
    madvise(memory, size_bytes, MADV_DONTDUMP);
    return memory;
}

size_t hotline_segment_users(int id)
{
    struct shmid_ds status;
    return shmctl(id, IPC_STAT, &status) == 0 ? status.shm_nattch : 0;
}
