"""What computing needs whatever is computed: threads, devices, memory and clusters."""
